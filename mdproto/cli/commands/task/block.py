from mdproto.cli.options import reason_option, task_argument
from mdproto.cli.verb import verb
from mdproto.project.transaction import Done
from mdproto.project.verbs import Verbs


@verb("block")
@task_argument
@reason_option
def command(verbs: Verbs, task: str, reason: str) -> Done:
    """Hold a task, and stop its run (PM)."""
    return verbs.block(task, reason)
