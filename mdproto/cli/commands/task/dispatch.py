from mdproto.cli.options import task_argument
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("dispatch")
@task_argument
def command(verbs: Verbs, task: str) -> Done:
    """Hand a draft to its owner (PM)."""
    return verbs.dispatch(task)
