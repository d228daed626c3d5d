"""A merge that keeps both sides of each conflict, between git's markers."""

from __future__ import annotations

from mdproto.protocol.board import Board
from mdproto.protocol.merge import Conflict, Merged, merge
from mdproto.protocol.page import newline_of


def marked_merge(
    base: str,
    ours: str,
    theirs: str,
    *,
    board: bool,
    marker_size: int = 7,
    labels: tuple[str, str] = ("ours", "theirs"),
    theirs_first: bool = False,
) -> Merged:
    plain = merge(base, ours, theirs, board=board)
    if not plain.conflicts:
        return plain
    known, in_turn, order = Board(base if board else ""), iter(plain.conflicts), -1 if theirs_first else 1
    start, middle, end = (newline_of(ours) + sign * marker_size for sign in "<=>")
    above, below = labels[::order]

    def marked(*sides: str) -> str:
        first, second = sides[::order]
        if is_doubled(next(in_turn), known):
            return first + second  # markers would invite choosing one
        return f"{start} {above}{first}{middle}{second}{end} {below}"

    return merge(base, ours, theirs, board=board, resolve=marked)


def is_doubled(conflict: Conflict, known: Board) -> bool:
    return bool(conflict.task and conflict.task not in known)
