"""Where two rows of keys differ, in close to linear time."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

_AFFORDABLE = 200 * 200  # pairs of keys; difflib finds the better match, in quadratic time or worse


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """Each `old[a:b]` that became `new[c:d]`."""
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    a = c = 0
    for b, d in [*_matches(old, new), (len(old), len(new))]:
        if b > a or d > c:
            yield head + a, head + b, head + c, head + d
        a, c = b + 1, d + 1


def shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    differing = (n for n, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(first), len(second)))


def _matches(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    if len(old) * len(new) <= _AFFORDABLE:
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        return [(a + n, b + n) for a, b, size in blocks for n in range(size)]
    # Keys that occur once on each side are anchors. Between two anchors, repeats pair up in their order.
    counts = Counter(old), Counter(new)
    places = {key: n for n, key in enumerate(new) if counts[0][key] == counts[1][key] == 1}
    anchors = _longest_rising([(n, places[key]) for n, key in enumerate(old) if key in places])
    matches: list[tuple[int, int]] = []
    a = c = 0
    for b, d in [*anchors, (len(old), len(new))]:
        if b > a and d > c:
            places_in_gap = {key: n for n, key in enumerate(_numbered(new[c:d]), c)}
            pairs = [(n, places_in_gap[key]) for n, key in enumerate(_numbered(old[a:b]), a) if key in places_in_gap]
            matches += _longest_rising(pairs)
        matches.append((b, d))
        a, c = b + 1, d + 1
    return matches[:-1]


def _numbered(keys: Sequence[str]) -> Iterator[tuple[str, int]]:
    seen: Counter[str] = Counter()
    for key in keys:
        seen[key] += 1
        yield key, seen[key]


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Patience sorting: the most pairs whose second members rise."""
    tops: list[int] = []
    previous: list[int] = []
    for n, pair in enumerate(pairs):
        pile = bisect_left(tops, pair[1], key=lambda top: pairs[top][1])
        previous.append(tops[pile - 1] if pile else -1)
        tops[pile : pile + 1] = [n]
    chain, n = [], tops[-1] if tops else -1
    while n >= 0:
        chain.append(pairs[n])
        n = previous[n]
    return chain[::-1]
