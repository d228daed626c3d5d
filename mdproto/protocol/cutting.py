"""Cutting a board into tasks at its headings.

Boards come as a row of versions that differ in a task or two, so only the stretch that differs from the last
one is scanned. The result never depends on what came before.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from mdproto.protocol import fields
from mdproto.protocol.page import HASHES, Page

MAX_TASKS = 100_000

Spans = dict[str, tuple[int, int]]
Cut = tuple[str, tuple[int, int]]  # a task's id, and its span

# The search runs on "\n" + text: a literal first character is several times faster than `^`.
_HEADINGS = re.compile(rf"\n{HASHES}(?:[^\w\n]*+_*+({fields.USUAL_PREFIX})?({fields.ID}))?", re.M)
_CHUNKS = (32_768, 1024, 32, 1)


class _Version(NamedTuple):
    visible: str
    cuts: list[Cut]


_last = _Version("", [])


def cut(page: Page) -> tuple[dict[str, tuple[int, int]], dict[str, int]]:
    """Each task's span by its key, and how often each repeated id occurs."""
    global _last
    cuts = _cuts(page, _last)
    if 1 < len(cuts) <= MAX_TASKS:  # one task is often read alone, between two versions of its board
        _last = _Version(page.visible, cuts)
    spans = dict(cuts)
    return (spans, {}) if len(spans) == len(cuts) else _with_repeats(cuts)


def differing(old: Page, old_spans: Spans, new: Page, new_spans: Spans) -> tuple[Spans, Spans]:
    """Each version's tasks, less those at its start and end that are surely the same in the other."""
    pairs = [(old.text, new.text)]
    if old.visible is not old.text or new.visible is not new.text:
        pairs.append((old.visible, new.visible))
    above, below = (min(shared(*pair) for pair in pairs) for shared in (_shared_start, _shared_end))

    def between(page: Page, spans: Spans) -> Spans:
        cuts = list(spans.values())
        first = max(0, bisect_left(cuts, (above, 0)) - 3)
        last = bisect_left(cuts, (max(above, len(page.text) - below) + 1, 0)) + 1
        return dict(islice(spans.items(), first, last))

    return between(old, old_spans), between(new, new_spans)


def _with_repeats(cuts: Iterable[Cut]) -> tuple[dict[str, tuple[int, int]], dict[str, int]]:
    """A repeated id gets the key `T1#2`, so that no task hides behind another."""
    spans: dict[str, tuple[int, int]] = {}
    repeats: dict[str, int] = {}
    for key, span in cuts:
        if key in spans:
            repeats[key] = repeats.get(key, 1) + 1
            key = f"{key}#{repeats[key]}"
        spans[key] = span
    return spans, repeats


def _cuts(page: Page, earlier: _Version) -> list[Cut]:
    old, new = earlier.visible, page.visible
    shift, same_after = len(new) - len(old), len(new) - _shared_end(old, new)
    # Whether a heading is a task's can depend on the lines down to the next heading, hence the margin.
    kept = max(0, _first_from(earlier.cuts, _shared_start(old, new)) - 3)
    cuts = earlier.cuts[:kept]
    for found in _scan(page, earlier.cuts[kept][1][0] if kept else 0):
        # Nothing above a task's heading bears on how the rest is cut.
        if (opened := found[1][0]) > same_after:
            rest = earlier.cuts[_first_from(earlier.cuts, opened - shift) :]
            return cuts + ([(key, (start + shift, end + shift)) for key, (start, end) in rest] if shift else rest)
        cuts.append(found)
        if len(cuts) > MAX_TASKS:
            break
    return cuts


def _scan(page: Page, position: int) -> Iterator[Cut]:
    key, level, opened = "", 0, 0
    for heading in _HEADINGS.finditer("\n" + page.visible, position):
        hashes, usual, typed = heading.groups()
        start, depth = heading.start(), len(hashes)
        # `## Q3 目标` and `### UTF-8` look like ids too, so other prefixes have to have fields.
        is_task = typed and 2 <= depth <= 4 and (usual is not None or _has_fields(page, start))
        if key and (is_task or depth <= level):
            yield key, (opened, start)
            key = ""
        if is_task:
            key, level, opened = typed.upper() if typed.isascii() else fields.task_id(typed), depth, start
    if key:
        yield key, (opened, len(page.visible))


def _has_fields(page: Page, start: int) -> bool:
    start = page.line_end(start)
    following = _HEADINGS.search(page.visible, start)
    found = (fields.read_field(line) for _, line in page.lines(start, following and following.start()))
    return any(field and field.key in ("status", "owner") for field in found)


def _first_from(cuts: list[Cut], offset: int) -> int:
    return bisect_left(cuts, offset, key=lambda found: found[1][0])


def _shared_start(old: str, new: str) -> int:
    length = 0
    for chunk in _CHUNKS:
        while length + chunk <= len(old) and new.startswith(old[length : length + chunk], length):
            length += chunk
    return length


def _shared_end(old: str, new: str) -> int:
    end, shift = len(old), len(new) - len(old)
    for chunk in _CHUNKS:
        while end >= chunk and new.endswith(old[end - chunk : end], 0, end + shift):
            end -= chunk
    return len(old) - end
