import click

from mdproto.cli.options import TASK
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("note")
@click.argument("text")
@click.option("--task", type=TASK, help="Write on this task instead.")
def command(verbs: Verbs, text: str, task: str | None) -> Done:
    """Append to the private notes on your card."""
    return verbs.note(text, task)
