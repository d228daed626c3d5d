"""Git's merge driver for the board and the cards."""

from __future__ import annotations

from mdproto.protocol.board import Board
from mdproto.protocol.marked_merge import is_doubled, marked_merge
from mdproto.protocol.merge import Conflict
from mdproto.protocol.vocabulary import LAYOUTS
from mdproto.wording import hooks as words


def merge_file(path: str, base: str, ours: str, theirs: str, marker_size: int) -> tuple[str, list[str]]:
    """The merged text, and a line about each thing that is left to a person."""
    board = any(path == layout.board for layout in LAYOUTS)
    text, conflicts = marked_merge(base, ours, theirs, board=board, marker_size=marker_size)
    known = Board(base if board and conflicts else "")

    def report(conflict: Conflict) -> str:
        if is_doubled(conflict, known):
            return words.BOTH_ADDED(path=path, task=conflict.task)
        if not conflict.task:
            return words.BOTH_CHANGED_LINES(path=path)
        if conflict.field and conflict.field != conflict.task:
            return words.BOTH_CHANGED_A_FIELD(path=path, field=conflict.field, task=conflict.task)
        return words.BOTH_CHANGED_A_TASK(path=path, task=conflict.task)

    return text, list(dict.fromkeys(map(report, conflicts)))
