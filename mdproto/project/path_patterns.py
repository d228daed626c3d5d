"""Matching paths against a card's forbidden patterns and a task's files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from mdproto.protocol.patterns import expand
from mdproto.protocol.snapshot import Snapshot

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def forbidden(snapshot: Snapshot, roles: Sequence[str], paths: Iterable[str]) -> tuple[tuple[str, str], ...]:
    """Each path that none of the roles may touch, with a pattern that says so."""
    cards = [snapshot.card(role) for role in roles]
    # Within the protocol's folders, the permission table decides.
    paths = [path for path in paths if not snapshot.layout.holds(path)]
    if not paths or not cards or not all(card and card.forbidden for card in cards):
        return ()
    specs = [_spec(card.forbidden) for card in cards if card]
    hits = ((path, [spec.check_file(path) for spec, _ in specs]) for path in paths)
    return tuple((path, specs[0][1][found[0].index or 0]) for path, found in hits if all(f.include for f in found))


def outside(patterns: Sequence[str], paths: Iterable[str]) -> tuple[str, ...]:
    """The paths that a task's files do not cover. A task that names none covers all."""
    if not patterns:
        return ()
    # Unlike in git, a bare `README.md` is the one at the top, as it is to the planner.
    spec, _ = _spec(p if re.search(r"/.|[*?<!]", p) else f"/{p}" for p in patterns)
    return tuple(path for path in paths if not spec.match_file(path))


def _spec(patterns: Iterable[str]) -> tuple[GitIgnoreSpec, list[str]]:
    from pathspec import GitIgnoreSpec

    usable = []
    # `app/[id]/page.tsx` is more often a real name than a character class, so it is tried as both.
    for pattern in (form for p in expand(patterns) for form in dict.fromkeys([p, p.replace("[", r"\[")])):
        try:
            GitIgnoreSpec.from_lines([pattern])
        except (ValueError, re.error):
            continue  # as in git, a malformed pattern matches nothing
        usable += [pattern] if pattern else []
    return GitIgnoreSpec.from_lines(usable), usable
