import click

from mdproto.cli.options import ROLE, task_argument
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("assign")
@task_argument
@click.argument("role", type=ROLE)
def command(verbs: Verbs, task: str, role: str) -> Done:
    """Give a task to another role, which inherits its worktree (PM)."""
    return verbs.assign(task, role)
