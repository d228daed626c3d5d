"""Git's merge driver for the board and the cards."""

from __future__ import annotations

from mdproto.protocol.board import Board
from mdproto.protocol.marked_merge import is_doubled, marked_merge
from mdproto.protocol.merge import Conflict
from mdproto.protocol.vocabulary import LAYOUTS


def merge_file(path: str, base: str, ours: str, theirs: str, marker_size: int) -> tuple[str, list[str]]:
    """The merged text, and a line about each thing that is left to a person."""
    board = any(path == layout.board for layout in LAYOUTS)
    text, conflicts = marked_merge(base, ours, theirs, board=board, marker_size=marker_size)
    known = Board(base if board and conflicts else "")

    def report(conflict: Conflict) -> str:
        if is_doubled(conflict, known):
            return f"{path}: both sides added a task {conflict.task}. Both are kept: give one of them a new id."
        field = conflict.field if conflict.field and conflict.field != conflict.task else None
        what = f"the {field} of {conflict.task}" if field and conflict.task else conflict.task or "the same lines"
        return f"{path}: both sides changed {what}. Keep one side, and delete the markers."

    return text, list(dict.fromkeys(map(report, conflicts)))
