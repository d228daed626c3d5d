import re
from collections.abc import Callable, Iterable
from typing import Any

import click

from mdproto.cli.options import ROLE, STATE, json_option
from mdproto.cli.output import say, say_json, table
from mdproto.project.project import Project
from mdproto.project.transaction import readable_files, require_role
from mdproto.project.views import task_row
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import State
from mdproto.protocol.task import DEFAULT_PRIORITY, Task


@click.command("list")
@click.option("--status", "states", type=STATE, multiple=True, help="Only tasks in this state.")
@click.option("--owner", type=ROLE, help="Only this role's tasks.")
@click.option("--sort", type=click.Choice(["priority", "id", "owner", "changed"]), help="Default: board order.")
@json_option
def command(states: tuple[State, ...], owner: str | None, sort: str | None, as_json: bool) -> None:
    """List the tasks, as the board on disk has them."""
    project = Project.of_caller()
    files = readable_files(project)
    owner = owner and require_role(files, owner)
    tasks: Iterable[Task] = map(files.board.read, files.board.spans)
    tasks = (t for t in tasks if (not states or t.state in states) and (not owner or t.is_owned_by(owner)))
    if sort:
        tasks = sorted(tasks, key=_order(sort, project, files))
    if as_json:
        say_json([task_row(files, task) for task in tasks])
    elif rows := [(t.id, t.status_word if t.state else "?", ", ".join(files.owners(t)), t.title) for t in tasks]:
        say(table(rows))


def _order(name: str, project: Project, files: Snapshot) -> Callable[[Task], Any]:
    if name == "priority":
        return lambda task: DEFAULT_PRIORITY if task.priority is None else task.priority
    if name == "id":
        return lambda task: re.sub(r"\d+", lambda digits: digits[0].zfill(20), task.id)
    if name == "owner":
        return lambda task: [owner.casefold() for owner in task.owners]
    from mdproto.project.history import History

    moves = History(project, files.layout).at(project.repo.head()).by_task
    order = {commit: n for n, commit in enumerate(project.repo.recent_commits(files.layout.board))}
    return lambda task: order.get(moves[task.id][-1].commit, 0) if task.id in moves else -1
