import click

from mdproto.cli.options import task_argument
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("ask")
@task_argument
@click.argument("text")
def command(verbs: Verbs, task: str, text: str) -> Done:
    """Put a question to the PM. The supervisor blocks the task until it is answered."""
    return verbs.ask(task, text)
