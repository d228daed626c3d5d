"""Which tests a submission has to pass."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from mdproto.project import path_patterns
from mdproto.protocol.fields import read_patterns

if TYPE_CHECKING:
    from mdproto.project.settings import Settings

Command = str | tuple[str, ...] | None


def chosen(own: Command, settings: Settings, changed: Callable[[], Sequence[str]]) -> list[Command]:
    """The task's own test or else those that its paths match, with `accept` unless each path has a match."""
    if own:
        return [own]
    paths = changed() if settings.tests else ()
    missed = {pattern: set(path_patterns.outside(read_patterns(pattern), paths)) for pattern in settings.tests}
    matching: list[Command] = [settings.tests[pattern] for pattern, rest in missed.items() if len(rest) < len(paths)]
    return matching if paths and not set.intersection(*missed.values()) else [*matching, settings.accept]
