"""Keeping what a user or an agent typed as text, in markdown, git and a terminal."""

from __future__ import annotations

import re

# Control characters, direction overrides, and bytes that were not UTF-8.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = re.compile(r"(?<=<)!|<(?=[A-Za-z/?])|(?<=\])\(|\\(?=\\*+[<!(])")
_ESCAPED = re.compile(r"\\([\\<!(])(?<!\\\\(?!\\*+[<!(]))")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, limit: int | None = None) -> str:
    line = printable(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def as_markdown(text: str) -> str:
    """One line that cannot open a comment, a tag, a link, a field or a task."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def from_markdown(text: str) -> str:
    return _ESCAPED.sub(r"\1", text) if "\\" in text else text
