from mdproto.cli.options import reason_option, task_argument
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("cancel")
@task_argument
@reason_option
def command(verbs: Verbs, task: str, reason: str) -> Done:
    """Abandon a task: it is blocked, then done, and nothing lands (PM)."""
    return verbs.cancel(task, reason)
