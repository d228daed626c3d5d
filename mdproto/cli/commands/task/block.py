from mdproto.cli.options import reason_option, task_argument
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("block")
@task_argument
@reason_option
def command(verbs: Verbs, task: str, reason: str) -> Done:
    """Hold a task, and stop its run (PM)."""
    return verbs.block(task, reason)
