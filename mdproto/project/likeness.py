"""How two versions of a file differ, by task and field. Differences can be added up, like vectors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from mdproto.protocol.board import Board
from mdproto.protocol.fields import read_field
from mdproto.protocol.page import squeeze
from mdproto.protocol.units import END, page_units, task_units

EXISTS = "exists"


class Part(NamedTuple):
    task: str  # empty outside the tasks
    field: str  # empty for a line or a block that is known only by its words
    words: str


Difference = dict[Part, int]  # above zero for what was added, below for what was taken away


def difference(old: str, new: str, *, board: bool) -> Difference:
    if old == new:
        return {}
    if board:
        boards = Board(old), Board(new)
        keys = boards[1].changed_keys(boards[0])
        before, after = (_board_parts(side, keys) for side in boards)
    else:
        before, after = _lines(old), _lines(new)
    after.subtract(before)
    return {part: count for part, count in after.items() if count}


def total(*differences: Difference) -> Difference:
    counts: Counter[Part] = Counter()
    for each in differences:
        counts.update(each)
    return {part: count for part, count in counts.items() if count}


def distance(parts: Iterable[Part]) -> int:
    """A field counts once however it changed, and so does a whole task that came or went."""
    listed = list(parts)
    whole = {part.task for part in listed if part.field == EXISTS}
    return len(whole) + len({part[:2] if part.field else part for part in listed if part.task not in whole})


def is_signature(change: Difference, since: Difference) -> bool:
    """Whether `change` added words that nobody would type by chance, and they outlast `since`."""
    rewritten = {part.task for part, count in change.items() if count < 0 and not part.field}
    added = (part for part, count in change.items() if count > 0 and part.task not in rewritten)
    return any(part.field in ("", "title") and since.get(part, 0) >= 0 for part in added)


def _lines(text: str) -> Counter[Part]:
    units = (unit for unit in page_units(text.removeprefix("\ufeff")) if not unit.named)
    return Counter(Part("", _signal_in(unit.text.strip()), unit.key) for unit in units)


def _signal_in(line: str) -> str:
    field = read_field(line, quoted=True)
    return field.key if field and field.key in ("stop_now", "project_status") else ""


def _board_parts(board: Board, keys: list[str]) -> Counter[Part]:
    parts = _lines("\n".join(board.text[start:end] for start, end, _ in board.prose))
    for key in keys:
        if key in board:
            start, end = board.spans[key]
            units = (unit for unit in task_units(board.text[start:end]) if not (unit.named and unit.key == END))
            parts.update(Part(key, unit.key if unit.named else "", squeeze(unit.text)) for unit in units)
            parts[Part(key, EXISTS, "")] = 1
    return parts
