"""A task's `文件` as gitignore-style patterns."""

from __future__ import annotations

import re
from collections.abc import Iterable

_PLACEHOLDER = re.compile(r"<[^<>/]*>")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_MOST_ALTERNATIVES = 256


def expand(patterns: Iterable[str]) -> list[str]:
    """`<slug>` means `*`, and `{a,b}` is two patterns."""
    return [found for pattern in patterns for found in _alternatives(_PLACEHOLDER.sub("*", pattern))]


def _alternatives(pattern: str) -> list[str]:
    found = [re.sub(r"^\./", "/", pattern)]
    while choice := _CHOICE.search(found[0]):
        options = choice[1].split(",")
        if len(options) == 1 or len(found) * len(options) > _MOST_ALTERNATIVES:
            options = ["*"]
        found = [text.replace(choice[0], option.strip(), 1) for text in found for option in options]
    return found
