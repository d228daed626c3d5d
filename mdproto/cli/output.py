"""Printing. Whatever came from a file or an agent passes through here, and stays text."""

from __future__ import annotations

import json
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from mdproto import wording
from mdproto.errors import Problem
from mdproto.protocol.findings import Finding
from mdproto.protocol.text import one_line, printable


def say(text: str = "", *, err: bool = False) -> None:
    print(printable(text), file=sys.stderr if err else sys.stdout, flush=True)


def say_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False)
    # json escapes only the lowest control characters; a terminal obeys others too.
    print(text if printable(text) == text else json.dumps(value), flush=True)


def say_findings(findings: Iterable[Finding], *, err: bool = False) -> None:
    if found := list(findings):
        lang = wording.language()
        say("\n".join(finding.as_text(lang) for finding in found), err=err)


def findings_json(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    found = list(findings)
    lang = wording.language() if found else "en"
    return [finding.as_json(lang) for finding in found]


def report(problem: Problem) -> None:
    if findings := getattr(problem, "findings", None):
        say_findings(findings, err=True)
    else:
        from mdproto.wording.findings import WITH_FIX

        cause = f"mdproto: {problem.message}"
        say(WITH_FIX(cause=cause, fix=problem.fix) if problem.fix else cause, err=True)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def table(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """Columns that line up with Chinese text. The last one runs free."""
    columns = list(zip_longest(*rows, fillvalue=""))
    cells = [*map(_padded, columns[:-1]), *(map(one_line, last) for last in columns[-1:])]
    return "\n".join([(indent + "  ".join(row)).rstrip() for row in zip(*cells, strict=True)])


def _padded(column: Sequence[str]) -> Iterable[str]:
    lines = {cell: one_line(cell) for cell in set(column)}
    full = max(map(width, lines.values()))
    padded = {cell: line + " " * (full - width(line)) for cell, line in lines.items()}
    return map(padded.__getitem__, column)
