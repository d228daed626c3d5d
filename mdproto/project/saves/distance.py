"""How two versions of a file differ, by task and field. Differences can be added up, like vectors."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from mdproto.protocol.board import Board
from mdproto.protocol.fields import read_field
from mdproto.protocol.page import squeeze
from mdproto.protocol.units import END, page_units, task_units

EXISTS = "exists"
_ALIKE = 0.75
_FEWEST_LETTERS, _MOST_LETTERS = 6, 400
_MOST_PAIRS = 200


class Part(NamedTuple):
    task: str  # empty outside the tasks
    field: str  # empty for a line or a block that is known only by its words
    words: str


Difference = dict[Part, int]  # above zero for what was added, below for what was taken away


def difference(old: str, new: str, *, board: bool) -> Difference:
    if old == new:
        return {}
    if board:
        boards = Board.of(old), Board.of(new)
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


def places(parts: Iterable[Part]) -> set[Part]:
    """The parts with each field's value dropped, so that two values of one field are equal."""
    return {Part(part.task, part.field, "") if part.field else part for part in parts}


def distance(parts: Iterable[Part]) -> int:
    """The number of edits. A field counts once however it changed, and so does an added or removed task."""
    listed = list(parts)
    whole = {part.task for part in listed if part.field == EXISTS}
    return len(whole) + len(places(part for part in listed if part.task not in whole))


def keeps_added_words(change: Difference, since: Difference) -> bool:
    """Whether `change` added a title or free text that `since` did not remove, or only reworded."""
    rewritten = {part.task for part, count in change.items() if count < 0 and not part.field}
    added = [part for part, count in change.items() if count > 0 and part.task not in rewritten]
    if any(part.field in ("", "title") and since.get(part, 0) >= 0 for part in added):
        return True
    typed: dict[str, list[Part]] = {}
    for part in (part for part, count in since.items() if count > 0 and not part.field):
        typed.setdefault(part.task, []).append(part)
    pairs = ((old, new) for old in added if not old.field for new in typed.get(old.task, ()))
    return any(_is_touched_up(*pair) for pair in islice(pairs, _MOST_PAIRS))


def _is_touched_up(old: Part, new: Part) -> bool:
    """Whether `new` is a rewording of `old`. Lines that differ only in their numbers are not."""
    before, after = _letters(old), _letters(new)
    if before == after or min(len(before), len(after)) < _FEWEST_LETTERS:
        return False
    return before in after or after in before or SequenceMatcher(None, before, after, False).ratio() >= _ALIKE


def _letters(line: Part) -> str:
    """The letters of a line, without its label. Empty for a submission, since any two look alike."""
    field = read_field(line.words)
    if field and field.key == "submission":
        return ""
    return re.sub(r"[\W\d_]", "", line.words[field.value_at if field else 0 :][:_MOST_LETTERS])


def undoes_a_change(arrived: set[Part], since: Difference) -> bool:
    """Whether a text has an older version's value in one of the places that were changed from elsewhere.

    `since` is the difference from that version to the text. Tasks that the version lacks are not counted: their lines
    may have been rewritten since.
    """
    differing = places(since) if arrived else set()
    unknown = {part.task for part, count in since.items() if part.field == EXISTS and count > 0}
    return any(place not in differing and place.task not in unknown for place in arrived)


def replaces_a_task(change: Difference, edited: set[Part]) -> bool:
    """Whether `change` added a task of which no line is left: another one was typed under its id."""
    added = {part.task for part, count in change.items() if part.field == EXISTS and count > 0}
    return bool(added - {place.task for place in places(change) if place.field != EXISTS and place not in edited})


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
