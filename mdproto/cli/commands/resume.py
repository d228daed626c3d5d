import click

from mdproto.cli.options import ROLE
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("resume")
@click.argument("role", type=ROLE, required=False)
def command(verbs: Verbs, role: str | None) -> Done:
    """Clear a role's STOP_NOW or, with no role, make the project ACTIVE (PM)."""
    return verbs.resume(role)
