from mdproto.cli.options import task_argument
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done
from mdproto.supervisor.landing import cautions


@verb("approve")
@task_argument
def command(verbs: Verbs, task: str) -> Done:
    """Accept a submission, so that its code lands (PM)."""
    return cautions.with_verdict(verbs.project, task, lambda: verbs.approve(task))
