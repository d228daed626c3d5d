"""Code that has to land although its task has left the board."""

from __future__ import annotations

from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.task import Task
from mdproto.supervisor.board.checkout import Checkout


def last_version(checkout: Checkout, key: str) -> Task | None:
    """The task as the board has it or, if it was removed or archived, last had it."""
    if key in checkout.files.board:
        return checkout.files.board[key]
    removal = checkout.history.last_move(key)
    if not removal or removal.new is not None:
        return None
    return checkout.project.committed(f"{removal.commit}^", checkout.layout).board.get(key)


def as_planned(checkout: Checkout, latest: Snapshot, key: str) -> Task | None:
    """The task, or None if it has changed in `latest` since the checkout was read."""
    now, then = (task.text if (task := files.board.get(key)) else None for files in (latest, checkout.files))
    return last_version(checkout, key) if now == then else None
