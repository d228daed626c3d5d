"""Whether two tasks' file patterns can match the same path. When unsure, they can."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from mdproto.protocol.patterns import expand

Segments = tuple[str, ...]

_WILDCARD = re.compile(r"\[[^\[\]]*\]|[*?]")
_FILE_NAME = re.compile(r".\.[a-z][a-z0-9]{1,7}$")
_DEEPEST = 64
_literal_parts = lru_cache(maxsize=50_000)(_WILDCARD.split)


@lru_cache(maxsize=50_000)
def _parse(patterns: tuple[str, ...]) -> tuple[Segments, ...]:
    parsed = []
    # Case is folded, as it is on a Mac's disk.
    for pattern in expand(p.casefold().replace("\\", "/") for p in patterns if not p.startswith("!")):
        parts = tuple(part for part in pattern.split("/") if part not in ("", "."))
        if not parts or ".." in parts or len(parts) > _DEEPEST:
            parts = ("**",)
        elif "/" not in pattern.rstrip("/") and _WILDCARD.search(pattern):
            parts = ("**", *parts)  # `*.py` means any depth
        parsed.append((*parts, "**") if pattern.endswith("/") else parts)
    return tuple(parsed)


def _meet(a: Segments, b: Segments) -> bool:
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
    """Tasks' patterns, filed under their literal folders, so that a look-up meets only likely rivals."""

    def __init__(self) -> None:
        self._at: dict[Segments, list[tuple[str, Segments]]] = {}
        self._below: dict[Segments, list[tuple[str, Segments]]] = {}

    def add(self, task: str, patterns: tuple[str, ...]) -> None:
        for segments in _parse(patterns):
            *folders, literal = _literal_prefixes(segments)
            self._at.setdefault(literal, []).append((task, segments))
            for folder in folders:
                self._below.setdefault(folder, []).append((task, segments))

    def rivals(self, patterns: tuple[str, ...]) -> Iterator[str]:
        for segments in _parse(patterns):
            prefixes = _literal_prefixes(segments)
            groups: Iterable[list[tuple[str, Segments]]] = [
                *(self._at.get(prefix, []) for prefix in prefixes),
                self._below.get(prefixes[-1], []),
            ]
            yield from (task for group in groups for task, other in group if _meet(segments, other))


def _literal_prefixes(segments: Segments) -> list[Segments]:
    length = next((n for n, part in enumerate(segments) if _WILDCARD.search(part)), len(segments))
    return [segments[:n] for n in range(length + 1)]
