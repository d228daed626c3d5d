"""The lines of a task's test, as one script that fails if any of them does."""

from __future__ import annotations

import re
from collections.abc import Sequence

_SPANS_LINES = re.compile(r"^(?:for|if|while|until|case)\s|<<|(?:\\|&&|\||\{)$")
# shlex would say the same, in quadratic time.
_OPEN_QUOTE = r"""(?>(?:[^'"\\#]++|\\.|(?<=\S)#|'[^']*+'|"(?>(?:[^"\\]++|\\.)*)")*)['"]"""
_BINDS_LOOSELY = re.compile(r"[#;]|\|\||(?<![&>])&(?!&)")


def all_of(lines: Sequence[str]) -> str:
    joined = (line.strip() for line in "\n".join(lines).replace("\\\n", "").split("\n"))
    commands = [line for line in joined if line and not line.startswith("#")]
    if lines[1:] and any(_SPANS_LINES.search(command) or re.match(_OPEN_QUOTE, command) for command in commands):
        return "\n".join(["set -e", *lines])
    if len(commands) < 2:
        return "".join(commands)
    # Ungrouped, `lint  # quick` would comment out what follows, and `b || true` would forgive what went before.
    return " && ".join(f"{{ {command}\n}}" if _BINDS_LOOSELY.search(command) else command for command in commands)
