"""A three-way merge by task and field, which keeps the bytes of `ours` wherever it can."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from mdproto.protocol.board import Board
from mdproto.protocol.diff import differences, shared_start
from mdproto.protocol.lines import BOM, newline_of, squeeze, with_newline
from mdproto.protocol.units import END, Unit, board_units, page_units, task_units

Resolver = Callable[[str, str], str]


class Conflict(NamedTuple):
    task: str | None
    field: str | None
    ours: str
    theirs: str


class Merged(NamedTuple):
    text: str
    conflicts: list[Conflict]


def keep_ours(ours: str, theirs: str) -> str:
    return ours


def keep_theirs(ours: str, theirs: str) -> str:
    return theirs


def merge(base: str, ours: str, theirs: str, *, board: bool, resolve: Resolver = keep_ours) -> Merged:
    """Apply to `ours` what changed from `base` to `theirs`.

    `resolve` gets both sides of a conflict, each starting with a line break or empty.
    """
    if theirs in (base, ours):
        return Merged(ours, [])
    if ours == base:
        return Merged(theirs, [])
    newline = newline_of(ours)
    cut = board_units if board else page_units
    merger = _Merger(resolve, tasks=board)
    sides = (cut(newline + _like(text, newline)) for text in (base, ours, theirs))
    text = merger.units(*sides).removeprefix(newline)
    return Merged(BOM * ours.startswith(BOM) + text, merger.conflicts)


def with_tasks_from(text: str, source: str, ids: Collection[str]) -> str:
    """The board `text`, with these tasks as `source` has them, or lacks them."""
    newline = newline_of(text)
    units = board_units(newline + text.removeprefix(BOM))
    sources = board_units(newline + _like(source, newline))
    present = {unit.key for unit in units}

    def chosen(unit: Unit) -> bool:
        return unit.named and unit.key.partition("#")[0] in ids

    versions = {unit.key: unit.text for unit in sources if chosen(unit)}
    missing: dict[str, list[str]] = {}  # by the unit that they follow
    anchor = ""
    for unit in sources:
        if unit.key in present:
            anchor = unit.key
        elif chosen(unit):
            missing.setdefault(anchor, []).append(unit.text)
    pieces = [(versions.get(u.key, "") if chosen(u) else u.text) + "".join(missing.pop(u.key, ())) for u in units]
    pieces.insert(-1, "".join(missing.get("", ())))
    return BOM * text.startswith(BOM) + "".join(pieces).removeprefix(newline)


def _like(text: str, newline: str) -> str:
    return with_newline(text.removeprefix(BOM), newline)


class _Hunk(NamedTuple):
    start: int  # in the base
    end: int
    ours: bool
    units: list[Unit]


def _hunks(base: list[Unit], side: list[Unit], *, ours: bool) -> list[_Hunk]:
    found = differences([unit.key for unit in base], [unit.key for unit in side])
    return [_Hunk(a, b, ours, side[c:d]) for a, b, c, d in found]


def _not_yet_made(theirs: list[_Hunk], ours: list[_Hunk]) -> Iterator[_Hunk]:
    """Their changes, less those that one of ours already contains."""
    starts = [hunk.start for hunk in ours]
    keys = [_keys(hunk.units) for hunk in ours]
    for hunk in theirs:
        at = bisect_right(starts, hunk.start) - 1
        within = at >= 0 and hunk.end <= ours[at].end
        if not (within and hunk.units and all(keys[at][key] >= n for key, n in _keys(hunk.units).items())):
            yield hunk


def _line_for_line(hunks: Iterable[_Hunk]) -> Iterator[_Hunk]:
    """Split a rewrite of N lines into N changes, so that each line is merged on its own."""
    for hunk in hunks:
        if hunk.end - hunk.start == len(hunk.units):
            yield from (_Hunk(n, n + 1, hunk.ours, [unit]) for n, unit in enumerate(hunk.units, hunk.start))
        else:
            yield hunk


def _keys(units: Iterable[Unit]) -> Counter[str]:
    return Counter(unit.key for unit in units)


def _without(units: list[Unit], lines: Counter[str]) -> Iterator[Unit]:
    """Leave out each line as often as `lines` counts it. Further copies of it stay."""
    for unit in units:
        if unit.named or lines[unit.key] <= 0:
            yield unit
        else:
            lines[unit.key] -= 1


def _contains(whole: list[Unit], part: list[Unit]) -> bool:
    keys = iter(unit.key for unit in whole)
    return all(unit.key in keys for unit in part)


class _Merger:
    def __init__(self, resolve: Resolver, *, tasks: bool, within: str | None = None) -> None:
        self.resolve, self.tasks, self.within = resolve, tasks, within
        self.conflicts: list[Conflict] = []

    def units(self, base: list[Unit], ours: list[Unit], theirs: list[Unit]) -> str:
        """The order of the units is merged first, then the text of each named one."""
        versions = [{unit.key: unit.text for unit in side if unit.named} for side in (base, ours, theirs)]
        row = self._row(base[:-1], ours[:-1], theirs[:-1])
        placed = {unit.key for unit in row if unit.named}
        # What one side removed and the other changed needs a place, to be reported.
        row += [unit for unit in base[:-1] if unit.named and unit.key not in placed]
        seen: set[str] = set()
        pieces = []
        for unit in [*row, ours[-1]]:
            if not unit.named:
                pieces.append(unit.text)
            elif unit.key not in seen:
                seen.add(unit.key)
                pieces.append(self._named(unit.key, *(version.get(unit.key, "") for version in versions)))
        return "".join(pieces)

    def _row(self, base: list[Unit], ours: list[Unit], theirs: list[Unit]) -> list[Unit]:
        mine = _hunks(base, ours, ours=True)
        other = _not_yet_made(_hunks(base, theirs, ours=False), mine)
        hunks = sorted(_line_for_line([*mine, *other]), key=lambda hunk: hunk[:2])
        # A line that neither side touched is written as `ours` has it.
        kept, position, shift = list(base), 0, 0
        for hunk in [*mine, _Hunk(len(base), len(base), True, [])]:
            kept[position : hunk.start] = ours[position + shift : hunk.start + shift]
            position, shift = hunk.end, shift + len(hunk.units) - (hunk.end - hunk.start)
        row: list[Unit] = []
        position = 0
        for group in _overlapping(hunks):
            start, end = group[0].start, max(hunk.end for hunk in group)
            sides = [_patched(kept, start, end, [h for h in group if h.ours is side]) for side in (True, False)]
            if len({hunk.ours for hunk in group}) == 1:
                row += kept[position:start] + sides[not group[0].ours]
            else:
                row += kept[position:start] + self._both(base[start:end], *sides)
            position = end
        return row + kept[position:]

    def _both(self, base: list[Unit], ours: list[Unit], theirs: list[Unit]) -> list[Unit]:
        """Both sides changed this stretch."""
        old, mine, other = (_keys(u for u in side if not u.named) for side in (base, ours, theirs))
        we_removed, they_removed = old - mine, old - other
        rewritten_by_both = we_removed & they_removed and (mine - old or other - old)
        if rewritten_by_both and not _same_rewrite(mine - old, other - old):
            texts = ("".join(u.text for u in side if not u.named) for side in (ours, theirs))
            return [Unit("", self._conflict(None, *texts), False), *(u for u in ours + theirs if u.named)]
        ours, theirs = (
            list(_without(ours, they_removed - we_removed)),
            list(_without(theirs, we_removed - they_removed)),
        )
        if _contains(ours, theirs):
            return ours
        if _contains(theirs, ours):
            return theirs
        shared = shared_start([unit.key for unit in ours], [unit.key for unit in theirs])
        return ours + [unit for unit in theirs[shared:] if unit.named or unit.key not in old]

    def _named(self, name: str, base: str, ours: str, theirs: str) -> str:
        if theirs in (base, ours) or (name == END and ours != base):
            return ours
        if ours == base:
            return theirs
        if self.tasks and base and ours and theirs:
            inner = _Merger(self.resolve, tasks=False, within=name.partition("#")[0])
            old = task_units(base)
            if _went_round(base, ours, theirs):
                old = [unit._replace(text="") if unit.named and unit.key == "status" else unit for unit in old]
            text = inner.units(old, task_units(ours), task_units(theirs))
            self.conflicts += inner.conflicts
            return text
        if squeeze(theirs) in (squeeze(base), squeeze(ours)):
            return ours
        if squeeze(ours) == squeeze(base):
            return theirs
        return self._conflict(name, ours, theirs)

    def _conflict(self, name: str | None, ours: str, theirs: str) -> str:
        task, field = (name and name.partition("#")[0], None) if self.tasks else (self.within, name)
        self.conflicts.append(Conflict(task, field, ours.strip(), theirs.strip()))
        return self.resolve(ours, theirs)


def _went_round(*texts: str) -> bool:
    """One side came back to the base's state with a new submission, which the other side's move has not seen.

    Both moved the task, though only one changed its status line. Merged, an approval would land unread code.
    """
    tasks = [task for text in texts for task in islice(Board.of(text), 1)]
    if len(tasks) < len(texts):
        return False
    base, ours, theirs = tasks
    stayed, moved = (ours, theirs) if ours.state is base.state else (theirs, ours)
    if stayed.state is not base.state or moved.state is base.state or not stayed.submissions:
        return False
    seen = {block.commit for block in base.submissions + moved.submissions}
    return stayed.submissions[-1].commit not in seen


def _same_rewrite(mine: Counter[str], other: Counter[str]) -> bool:
    """Both wrote the same lines, though one may have added more."""
    return bool(mine and other) and (mine <= other or other <= mine)


def _overlapping(hunks: list[_Hunk]) -> list[list[_Hunk]]:
    """Group the changes that overlap. Unlike in git, those that are merely adjacent do not."""
    groups: list[list[_Hunk]] = []
    end = -1
    for hunk in hunks:
        inserted = hunk.start == hunk.end
        # An insertion that the other side's rewrite of the lines above already holds is the same change.
        repeats = bool(groups) and inserted and _contains(groups[-1][-1].units, hunk.units)
        same_gap = bool(groups) and inserted and groups[-1][-1][:2] == hunk[:2]
        if hunk.start < end or (hunk.start == end and (same_gap or (repeats and groups[-1][-1].ours != hunk.ours))):
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
        end = max(end, hunk.end)
    return groups


def _patched(base: list[Unit], start: int, end: int, hunks: list[_Hunk]) -> list[Unit]:
    units: list[Unit] = []
    for hunk in hunks:
        units += base[start : hunk.start] + hunk.units
        start = hunk.end
    return units + base[start:end]
