"""A task that was cancelled, and approved after all, gets its branch back so that it lands."""

from __future__ import annotations

from mdproto.git.remote import Raced, Update
from mdproto.project import trailers
from mdproto.project.remote_link import Errand, Later
from mdproto.protocol.states import ACCEPTED, BLOCKED, DONE
from mdproto.protocol.task import Task
from mdproto.supervisor.landing import CannotLand, commit_for
from mdproto.supervisor.remote.desk import RemoteDesk


def revive(desk: RemoteDesk, seen: set[tuple[str, int]]) -> None:
    """`seen` keeps a task from being examined again until it moves."""
    link = desk.link
    for key, moves in desk.history.by_task.items():
        branch, retired = trailers.TASK_BRANCHES + key, link.refs.get(trailers.RETIRED_BRANCHES + key)
        if not retired or branch in link.refs or (key, len(moves)) in seen:
            continue
        was_cancelled = any(move.old is BLOCKED and move.new is DONE for move in moves)
        task = desk.files.board.get(key) if was_cancelled and not desk.history.is_abandoned(key) else None
        if task and task.state in ACCEPTED and _has_code_to_land(desk, task):
            try:
                with link.line():
                    link.push([Update(branch, None, retired)], Errand("landing", key))
            except Raced:
                raise Later(f"{key} has changed") from None
        seen.add((key, len(moves)))


def _has_code_to_land(desk: RemoteDesk, task: Task) -> bool:
    land_on = desk.land_on(next(iter(task.owners), None))
    try:
        return commit_for(desk.repo, desk.layout, task, land_on, desk.link.refs.get(land_on))[1]
    except CannotLand:
        return True  # the landing says why not
