from mdproto.cli.options import task_argument
from mdproto.cli.verb import verb
from mdproto.project.transaction import Done
from mdproto.project.verbs import Verbs


@verb("close")
@task_argument
def command(verbs: Verbs, task: str) -> Done:
    """Mark a task done (PM)."""
    return verbs.close(task)
