import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import click

from mdproto.cli.options import ROLE, STATE, json_option
from mdproto.cli.output import say, say_findings, say_json, table
from mdproto.project.check.unread import unread_findings
from mdproto.project.project import Project
from mdproto.project.submissions.outcomes import Accepted, Outcomes
from mdproto.project.verbs.transaction import readable_files, require_role
from mdproto.project.views.tasks import task_row
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import State
from mdproto.protocol.task import DEFAULT_PRIORITY, Task
from mdproto.wording.submissions import OUTCOMES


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
    rows: list[Any] = []
    accepted = []
    for task in tasks:  # in one pass, since a large board's tasks are not kept
        accepted.append(Accepted.of(task))
        word = task.status_word if task.state else "?"
        rows.append(task_row(files, task) if as_json else [task.id, word, ", ".join(files.owners(task)), task.title])
    outcomes, labels = Outcomes(project, files).of(accepted), cache(lambda kind: OUTCOMES[kind]())
    for row, finished in zip(rows, accepted, strict=True):
        if finished and as_json:
            row["outcome"] = outcomes[finished.id].public
        elif finished:
            row[1] += f" ({labels(outcomes[finished.id].public)})"
    if as_json:
        say_json(rows)
    elif rows:
        say(table(rows))
    say_findings(unread_findings(files), err=True)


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
