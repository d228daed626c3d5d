from functools import partial

from mdproto.cli.options import task_argument
from mdproto.cli.output import say
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("amend")
@task_argument
def command(verbs: Verbs, task: str) -> Done:
    """Test the tip of a task's branch, and make it the submission (PM)."""
    from mdproto.supervisor.amend import amend

    return amend(verbs, task, partial(say, err=True))
