from mdproto.cli.options import task_argument
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("claim")
@task_argument
def command(verbs: Verbs, task: str) -> Done:
    """Start work on your task. Exactly one caller succeeds."""
    return verbs.claim(task)
