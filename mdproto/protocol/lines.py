"""Line ends and white space, as editors on every system write them."""

from __future__ import annotations

import re

BOM = "\ufeff"
_NEWLINE = re.compile(r"\r\n?|\n")


def plain(text: str) -> str:
    """`text` with LF line ends and no BOM, at the same length, so that an offset means the same in both."""
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    return text.replace(BOM, " ")


def newline_of(text: str) -> str:
    first = _NEWLINE.search(text)
    return first[0] if first else "\n"


def with_newline(text: str, newline: str) -> str:
    return text if newline_of(text) == newline else _NEWLINE.sub(newline, text)


def squeeze(text: str) -> str:
    """Text without its white space, for comparing: a change of white space breaks no rule."""
    return "".join(text.replace(BOM, "").split())
