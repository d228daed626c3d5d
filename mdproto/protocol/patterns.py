"""A task's `文件` as gitignore-style patterns."""

from __future__ import annotations

import re
from collections.abc import Iterable

_PLACEHOLDER = re.compile(r"<[^<>/]*>")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_MOST_STEPS = 256
_LONGEST_PATH = 4096


def expand(patterns: Iterable[str]) -> list[str]:
    """`<slug>` means `*`, and `{a,b}` is two patterns."""
    return [found for pattern in patterns for found in _alternatives(pattern)]


def _alternatives(pattern: str) -> list[str]:
    pattern = _PLACEHOLDER.sub("*", pattern) if "<" in pattern else pattern
    pattern = pattern[1:] if pattern.startswith("./") else pattern
    if "{" not in pattern:
        return [pattern]
    pending, found = [pattern], []
    for _ in range(_MOST_STEPS if len(pattern) <= _LONGEST_PATH else 0):
        text = pending.pop()
        if choice := _CHOICE.search(text):
            options = choice[1].split(",", _MOST_STEPS) if "," in choice[1] else ["*"]
            pending += [text[: choice.start()] + option.strip() + text[choice.end() :] for option in options[::-1]]
        else:
            found.append(text)
        if not pending:
            return list(dict.fromkeys(found))
        if len(pending) > _MOST_STEPS:
            break
    # Too many to list: all that lies in the folder before the first choice.
    folder = pattern.partition("{")[0].rpartition("/")[0]
    return [f"{folder}/**"]
