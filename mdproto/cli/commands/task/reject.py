from mdproto.cli.options import reason_option, task_argument
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("reject")
@task_argument
@reason_option
def command(verbs: Verbs, task: str, reason: str) -> Done:
    """Send a submission back to its owner (PM)."""
    return verbs.reject(task, reason)
