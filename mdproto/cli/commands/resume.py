import click

from mdproto.cli.options import ROLE
from mdproto.cli.verb import verb
from mdproto.project.transaction import Done
from mdproto.project.verbs import Verbs


@verb("resume")
@click.argument("role", type=ROLE, required=False)
def command(verbs: Verbs, role: str | None) -> Done:
    """Clear a role's STOP_NOW or, with no role, make the project ACTIVE (PM)."""
    return verbs.resume(role)
