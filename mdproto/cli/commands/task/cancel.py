from mdproto.cli.options import reason_option, task_argument
from mdproto.cli.verb import verb
from mdproto.project.transaction import Done
from mdproto.project.verbs import Verbs


@verb("cancel")
@task_argument
@reason_option
def command(verbs: Verbs, task: str, reason: str) -> Done:
    """Abandon a task: it is blocked, then done, and nothing lands (PM)."""
    return verbs.cancel(task, reason)
