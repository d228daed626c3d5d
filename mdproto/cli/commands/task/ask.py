import click

from mdproto.cli.options import task_argument
from mdproto.cli.verb import verb
from mdproto.project.transaction import Done
from mdproto.project.verbs import Verbs


@verb("ask")
@task_argument
@click.argument("text")
def command(verbs: Verbs, task: str, text: str) -> Done:
    """Put a question to the PM. The supervisor blocks the task until it is answered."""
    return verbs.ask(task, text)
