import click

from mdproto.cli.options import STATE, task_argument
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done
from mdproto.protocol.states import State


@verb("unblock")
@task_argument
@click.option("--to", type=STATE, help="Default: where it was, or ready if it was in progress.")
@click.option("--answer", default="", help="Words for the owner, such as the answer to its question.")
def command(verbs: Verbs, task: str, to: State | None, answer: str) -> Done:
    """Release a blocked task, and reset its counters (PM)."""
    return verbs.unblock(task, to, answer)
