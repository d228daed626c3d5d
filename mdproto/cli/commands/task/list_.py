from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import click

from mdproto.cli.options import ROLE, STATE, json_option
from mdproto.cli.output import say, say_findings, say_json, table
from mdproto.project.check.summaries import Summary, summaries
from mdproto.project.check.unread import unread_findings
from mdproto.project.project import Project
from mdproto.project.submissions.outcomes import Outcomes, TaskOutcome
from mdproto.project.verbs.transaction import readable_files, require_role
from mdproto.project.views.tasks import row_at
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import State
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
    owner = owner and files.spell(require_role(files, owner))

    tasks = list(summaries(project, files.board).items())
    if states:
        tasks = [(key, task) for key, task in tasks if task.state in states]
    if owner:
        tasks = [(key, task) for key, task in tasks if owner in files.spelled(task.owners)]
    if sort:
        order = _order(sort, project, files)
        tasks.sort(key=lambda each: order(each[1]))
    outcomes = Outcomes(project, files).of(task.accepted for _, task in tasks)
    if as_json:
        lines = files.board.lines()
        say_json([row_at(files, task, lines[key], outcomes[task.id] if task.accepted else None) for key, task in tasks])
    elif tasks:
        say(table(list(_rows(files, (task for _, task in tasks), outcomes))))
    say_findings(unread_findings(files), err=True)


def _rows(files: Snapshot, tasks: Iterable[Summary], outcomes: Mapping[str, TaskOutcome]) -> Iterator[list[str]]:
    label = cache(lambda kind: f" ({OUTCOMES[kind]()})")
    for task in tasks:
        end = label(outcomes[task.id].public) if task.accepted else ""
        yield [task.id, (task.status_word or "?") + end, ", ".join(files.spelled(task.owners)), task.title]


def _order(name: str, project: Project, files: Snapshot) -> Callable[[Summary], Any]:
    if name == "priority":
        return lambda task: task.priority
    if name == "id":
        return lambda task: re.sub(r"\d+", lambda digits: digits[0].zfill(20), task.id)
    if name == "owner":
        return lambda task: [owner.casefold() for owner in task.owners]
    from mdproto.project.history import History

    moves = History(project, files.layout).at(project.repo.head()).by_task
    order = {commit: n for n, commit in enumerate(project.repo.recent_commits(files.layout.board))}
    return lambda task: order.get(moves[task.id][-1].commit, 0) if task.id in moves else -1
