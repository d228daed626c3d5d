"""Whether two tasks' file patterns can match the same path. When unsure, they can."""

from __future__ import annotations

import re
from bisect import bisect_left, insort
from collections.abc import Iterator
from functools import lru_cache

from mdproto.protocol.patterns import expand

Segments = tuple[str, ...]

_WILDCARD = re.compile(r"\[[^\[\]]*\]|[*?]")
_FILE_NAME = re.compile(r".\.[a-z][a-z0-9]{1,7}$")
_DEEPEST = 64
_literal_parts = lru_cache(maxsize=50_000)(_WILDCARD.split)
_LAST_LETTER = "\U0010ffff"


@lru_cache(maxsize=50_000)
def _parse(patterns: tuple[str, ...]) -> tuple[Segments, ...]:
    parsed = []
    # Case is folded, as it is on a Mac's disk.
    for pattern in expand(p.casefold().replace("\\", "/") for p in patterns if not p.startswith("!")):
        parts = tuple([part for part in pattern.split("/") if part not in ("", ".")])
        if not parts or ".." in parts or len(parts) > _DEEPEST:
            parts = ("**",)
        elif "/" not in pattern.rstrip("/") and _WILDCARD.search(pattern):
            parts = ("**", *parts)  # `*.py` means any depth
        parsed.append((*parts, "**") if pattern.endswith("/") else parts)
    return tuple(parsed)


def _meet(a: Segments, b: Segments) -> bool:
    if a == b:
        return True
    if "**" not in a and "**" not in b:
        # Names differ most often at the end.
        shared = min(len(a), len(b))
        return _names_meet(a[shared - 1], b[shared - 1]) and all(map(_names_meet, a, b))
    seen, frontier = set(), [(0, 0)]
    while frontier:
        i, j = position = frontier.pop()
        if position in seen:
            continue
        seen.add(position)
        if i == len(a) or j == len(b):
            # One pattern ran out within the other's `**`. What it named may be a folder with anything in it.
            ended, rest = (a, b[j:]) if i == len(a) else (b, a[i:])
            if all(part == "**" for part in rest) or not _FILE_NAME.search(ended[-1]):
                return True
        elif "**" in (a[i], b[j]):
            frontier += [(i + 1, j), (i, j + 1)]
        elif _names_meet(a[i], b[j]):
            if i + 1 == len(a) or j + 1 == len(b):
                return True
            frontier.append((i + 1, j + 1))
    return False


def _names_meet(a: str, b: str) -> bool:
    first, second = _literal_parts(a), _literal_parts(b)
    if len(first) == 1 or len(second) == 1:
        name, parts = (a, second) if len(first) == 1 else (b, first)
        return name == parts[0] if len(parts) == 1 else name.startswith(parts[0]) and name.endswith(parts[-1])
    starts = first[0].startswith(second[0]) or second[0].startswith(first[0])
    return starts and (first[-1].endswith(second[-1]) or second[-1].endswith(first[-1]))


class Claims:
    """Tasks' patterns in a tree, by how each of their segments starts, so that a look-up meets only likely rivals."""

    def __init__(self) -> None:
        self._root = _Folder()
        self._unfiled: list[tuple[str, tuple[str, ...]]] = []  # most plans never get as far as a look-up

    def add(self, task: str, patterns: tuple[str, ...]) -> None:
        self._unfiled.append((task, patterns))

    def rivals(self, patterns: tuple[str, ...]) -> Iterator[str]:
        for task, held in self._unfiled:
            self._root.unfiled += [(_starts(segments), task, segments) for segments in _parse(held)]
        self._unfiled.clear()
        for segments in _parse(patterns):
            yield from (task for task, other in self._root.near(_starts(segments)) if _meet(segments, other))


class _Folder:
    """Its claims are sorted into its children only when a look-up comes by."""

    __slots__ = ("_children", "_claims", "_cut_at", "_sorted", "unfiled")

    def __init__(self) -> None:
        self.unfiled: list[tuple[Segments, str, Segments]] = []  # each with the starts that are left below here
        self._claims: list[tuple[str, Segments]] = []
        self._children: dict[str, _Folder] = {}
        self._sorted: list[str] = []
        self._cut_at: tuple[int, ...] = ()  # the lengths of the starts that end in a wildcard

    def _file(self) -> None:
        for rest, task, segments in self.unfiled:
            if not rest:
                self._claims.append((task, segments))
                continue
            if (start := rest[0]) not in self._children:
                self._children[start] = _Folder()
                insort(self._sorted, start)
                if not start.endswith("/") and len(start) not in self._cut_at:
                    self._cut_at = tuple(sorted([*self._cut_at, len(start)]))
            self._children[start].unfiled.append((rest[1:], task, segments))
        self.unfiled = []

    def near(self, starts: Segments) -> Iterator[tuple[str, Segments]]:
        """The claims in each folder that a pattern may pass through and, where the pattern leaves off, all below."""
        queue = [(self, starts)]
        for folder, rest in queue:
            if folder.unfiled:
                folder._file()
            yield from folder._claims
            for start in folder._agreeing(rest[0]) if rest else folder._children:
                if start in folder._children:
                    queue.append((folder._children[start], rest[1:]))

    def _agreeing(self, start: str) -> list[str]:
        shorter = [start[:n] for n in self._cut_at if n < len(start)] if self._cut_at else []
        if start.endswith("/"):
            return [*shorter, start]
        first = bisect_left(self._sorted, start)
        return shorter + self._sorted[first : bisect_left(self._sorted, start + _LAST_LETTER, first)]


def _starts(segments: Segments) -> Segments:
    """Of each segment before a `**`, the text up to its first wildcard. A whole name ends in a slash."""
    fixed = segments[: segments.index("**")] if "**" in segments else segments
    return tuple(map(_start, fixed))


@lru_cache(maxsize=50_000)
def _start(segment: str) -> str:
    wildcard = _WILDCARD.search(segment)
    return segment[: wildcard.start()] if wildcard else f"{segment}/"
