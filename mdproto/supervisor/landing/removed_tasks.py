"""Code that has to land although its task has left the board."""

from __future__ import annotations

from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.task import Task
from mdproto.supervisor.board.checkout import Desk


def last_version(desk: Desk, key: str) -> Task | None:
    """The task as the board has it or, if it was removed or archived, last had it."""
    if key in desk.files.board:
        return desk.files.board[key]
    removal = desk.history.last_move(key)
    if not removal or removal.new is not None:
        return None
    return desk.project.committed(f"{removal.commit}^", desk.layout).board.get(key)


def as_planned(desk: Desk, latest: Snapshot, key: str) -> Task | None:
    """None if the task has changed in `latest` since the desk was read."""
    now, then = (task.text if (task := files.board.get(key)) else None for files in (latest, desk.files))
    return last_version(desk, key) if now == then else None
