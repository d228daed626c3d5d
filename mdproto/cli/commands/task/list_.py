from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import click

from mdproto.cli.options import ROLE, STATE, json_option
from mdproto.cli.output import say, say_findings, say_json, table
from mdproto.project.check.unread import unread_findings
from mdproto.project.project import Project
from mdproto.project.submissions.outcomes import Accepted, Outcomes
from mdproto.project.verbs.transaction import readable_files, require_role
from mdproto.project.views.tasks import row_at
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import State
from mdproto.protocol.task import DEFAULT_PRIORITY, Task
from mdproto.wording.submissions import OUTCOMES

if TYPE_CHECKING:
    from mdproto.project.check.summaries import Summary

T = TypeVar("T", bound="Task | Summary")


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

    def select(tasks: Iterable[tuple[str, T]]) -> Iterable[tuple[str, T]]:
        if states:
            tasks = (each for each in tasks if each[1].state in states)
        if owner:
            tasks = (each for each in tasks if owner in files.spelled(each[1].owners))
        order = _order(sort, project, files) if sort else None
        return sorted(tasks, key=lambda each: order(each[1])) if order else tasks

    if as_json:
        from mdproto.project.check.summaries import summaries

        say_json(_as_json(project, files, list(select(summaries(project, files.board).items()))))
    elif rows := _as_text(project, files, select((key, files.board.read(key)) for key in files.board.spans)):
        say(table(rows))
    say_findings(unread_findings(files), err=True)


def _as_json(project: Project, files: Snapshot, tasks: list[tuple[str, Summary]]) -> list[dict[str, Any]]:
    outcomes = Outcomes(project, files).of(task.accepted for _, task in tasks)
    lines = files.board.lines()
    return [row_at(files, task, lines[key], outcomes[task.id] if task.accepted else None) for key, task in tasks]


def _as_text(project: Project, files: Snapshot, tasks: Iterable[tuple[str, Task]]) -> list[list[str]]:
    rows, accepted = [], []
    for _, task in tasks:  # in one pass, since a large board's tasks are not kept
        accepted.append(Accepted.of(task))
        rows.append([task.id, task.status_word if task.state else "?", ", ".join(files.owners(task)), task.title])
    outcomes, labels = Outcomes(project, files).of(accepted), cache(lambda kind: OUTCOMES[kind]())
    for row, finished in zip(rows, accepted, strict=True):
        if finished:
            row[1] += f" ({labels(outcomes[finished.id].public)})"
    return rows


def _order(name: str, project: Project, files: Snapshot) -> Callable[[Task | Summary], Any]:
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
