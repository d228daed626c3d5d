import click

from mdproto.cli.options import ROLE
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("stop")
@click.argument("role", type=ROLE)
@click.argument("reason")
def command(verbs: Verbs, role: str, reason: str) -> Done:
    """Set a role's STOP_NOW (PM)."""
    return verbs.stop(role, reason)
