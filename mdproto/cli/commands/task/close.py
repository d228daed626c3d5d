from mdproto.cli.options import task_argument
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done
from mdproto.supervisor.landing import cautions


@verb("close")
@task_argument
def command(verbs: Verbs, task: str) -> Done:
    """Mark a task done (PM)."""
    return cautions.with_verdict(verbs.project, task, lambda: verbs.close(task))
