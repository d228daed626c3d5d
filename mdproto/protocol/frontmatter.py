"""Where a file's front matter is, and on which line each key stands. YAML is parsed elsewhere."""

from __future__ import annotations

import re
from typing import NamedTuple

# A title, or blank lines, may stand above it.
_OPENING = re.compile(r"\ufeff?\s*+(?:#[ \t][^\n]*\n\s*+)?---[ \t]*\r?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*\r?$", re.M)
_KEY = re.compile(r"""["']?(\w[\w -]{0,60}?)["']?[ \t\u3000]*[:：][ \t\u3000]*""")
_SIGNALS = ("stop_now", "project_status")


class FrontMatter(NamedTuple):
    yaml: str  # keys tidied and signals blanked; a line keeps its number in the file
    lines: dict[str, int]
    raw: dict[str, str]  # the rest of each key's line
    repeated: tuple[str, int] | None


def front_matter_span(text: str) -> tuple[int, int]:
    """The text between the two rules, or (0, 0). A page that merely opens with a rule has none."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return 0, 0
    keys = 0
    for line in text[opening.end() : closing.start()].split("\n"):
        if _KEY.match(line):
            keys += 1
        elif not keys and line.strip() and not line.lstrip().startswith("#"):
            return 0, 0
    only_comments = not keys and "\n##" not in text[opening.end() - 1 : closing.start()]
    return (opening.end(), closing.start()) if keys or only_comments else (0, 0)


def read_front_matter(text: str) -> FrontMatter:
    start, end = front_matter_span(text)
    above = text.count("\n", 0, start)
    tidy = [""] * above
    lines: dict[str, int] = {}
    raw: dict[str, str] = {}
    repeated = None
    key = ""
    for number, line in enumerate(text[start:end].split("\n"), above + 1):
        line = line.rstrip("\r")
        if match := _KEY.match(line):
            key = re.sub("[ -]", "_", match[1].strip().lower())
            if key in lines and key not in _SIGNALS:
                repeated = repeated or (key, number)
            lines[key], raw[key] = number, line[match.end() :].strip()
            line = f"{key}: {raw[key]}"
        # A signal is free text: `STOP_NOW: reason: broke` must not break the settings around it.
        tidy.append("" if key in _SIGNALS else line)
    return FrontMatter("\n".join(tidy), lines, raw, repeated)
