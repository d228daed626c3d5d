"""Git's merge driver for the board and the cards."""

from __future__ import annotations

from mdproto.protocol.board import Board
from mdproto.protocol.merge import Conflict, merge
from mdproto.protocol.page import newline_of
from mdproto.protocol.vocabulary import LAYOUTS


def merge_file(path: str, base: str, ours: str, theirs: str, marker_size: int) -> tuple[str, list[str]]:
    """The merged text, and a line about each thing that is left to a person."""
    board = any(path == layout.board for layout in LAYOUTS)
    text, conflicts = merge(base, ours, theirs, board=board)
    if not conflicts:
        return text, []
    known, newline, in_turn = Board(base if board else ""), newline_of(ours), iter(conflicts)

    def is_doubled(conflict: Conflict) -> bool:
        return bool(conflict.task and conflict.task not in known)

    def marked(mine: str, other: str) -> str:
        if is_doubled(next(in_turn)):
            return mine + other  # markers would invite choosing one
        start, middle, end = (newline + sign * marker_size for sign in "<=>")
        return f"{start} ours{mine}{middle}{other}{end} theirs"

    def report(conflict: Conflict) -> str:
        if is_doubled(conflict):
            return f"{path}: both sides added a task {conflict.task}. Both are kept: give one of them a new id."
        field = conflict.field if conflict.field and conflict.field != conflict.task else None
        what = f"the {field} of {conflict.task}" if field and conflict.task else conflict.task or "the same lines"
        return f"{path}: both sides changed {what}. Keep one side, and delete the markers."

    return merge(base, ours, theirs, board=board, resolve=marked).text, list(dict.fromkeys(map(report, conflicts)))
