"""Git's merge driver for the board and the cards."""

from __future__ import annotations

from mdproto.protocol.board import Board
from mdproto.protocol.merge import Conflict, Merged, merge
from mdproto.protocol.page import newline_of
from mdproto.protocol.vocabulary import LAYOUTS


def merge_file(path: str, base: str, ours: str, theirs: str, marker_size: int) -> tuple[str, list[str]]:
    """The merged text, and a line about each thing that is left to a person."""
    board = any(path == layout.board for layout in LAYOUTS)
    text, conflicts = marked_merge(base, ours, theirs, board=board, marker_size=marker_size)
    known = Board(base if board and conflicts else "")

    def report(conflict: Conflict) -> str:
        if _is_doubled(conflict, known):
            return f"{path}: both sides added a task {conflict.task}. Both are kept: give one of them a new id."
        field = conflict.field if conflict.field and conflict.field != conflict.task else None
        what = f"the {field} of {conflict.task}" if field and conflict.task else conflict.task or "the same lines"
        return f"{path}: both sides changed {what}. Keep one side, and delete the markers."

    return text, list(dict.fromkeys(map(report, conflicts)))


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
    """A merge that keeps both sides of each conflict."""
    plain = merge(base, ours, theirs, board=board)
    if not plain.conflicts:
        return plain
    known, in_turn, order = Board(base if board else ""), iter(plain.conflicts), -1 if theirs_first else 1
    start, middle, end = (newline_of(ours) + sign * marker_size for sign in "<=>")
    above, below = labels[::order]

    def marked(*sides: str) -> str:
        first, second = sides[::order]
        if _is_doubled(next(in_turn), known):
            return first + second  # markers would invite choosing one
        return f"{start} {above}{first}{middle}{second}{end} {below}"

    return merge(base, ours, theirs, board=board, resolve=marked)


def _is_doubled(conflict: Conflict, known: Board) -> bool:
    return bool(conflict.task and conflict.task not in known)
