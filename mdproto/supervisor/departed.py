"""Tasks that left the board while their branch had yet to land or be retired."""

from __future__ import annotations

from mdproto.protocol.task import Task
from mdproto.supervisor.desk import Desk


def last_version(desk: Desk, key: str) -> Task | None:
    """The task as the board has it or, if it was removed or archived, last had it."""
    if key in desk.files.board:
        return desk.files.board[key]
    removal = desk.history.last_move(key)
    if not removal or removal.new is not None:
        return None
    return desk.project.committed(f"{removal.commit}^", desk.layout).board.get(key)
