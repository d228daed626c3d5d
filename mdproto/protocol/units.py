"""A file as a row of units that can be merged: tasks, fields and lines."""

from __future__ import annotations

import re
from typing import NamedTuple

from mdproto.protocol.board import Board
from mdproto.protocol.lines import squeeze
from mdproto.protocol.task import APPENDED

END = "end"
_LINE = re.compile(r"\s*+[^\r\n]++")


class Unit(NamedTuple):
    """`text` starts with the line break and blank lines before it, so that appending is one insertion."""

    key: str
    text: str
    named: bool  # a task or a field, known by its name; otherwise a line, known by its words


def _cut(text: str, spans: list[tuple[int, int, str | None]]) -> list[Unit]:
    """Cut at the end of each span. What lies between the spans is cut into lines."""
    units: list[Unit] = []
    position = 0
    for start, end, name in [*spans, (len(text), len(text), END)]:
        if text[position:start].strip():
            last = _content_end(text, position, start)
            units += [Unit(squeeze(line), line, False) for line in _LINE.findall(text, position, last)]
            position = last
        end = end if name == END else _content_end(text, start, end)
        units.append(Unit(name or squeeze(text[start:end]), text[position:end], bool(name)))
        position = end
    return units


def _content_end(text: str, start: int, end: int) -> int:
    last = start + len(text[start:end].rstrip())
    return last + len(re.split("[\r\n]", text[last:end], maxsplit=1)[0])


def page_units(text: str) -> list[Unit]:
    return _cut(text, [])


def board_units(text: str) -> list[Unit]:
    return _cut(text, [(start, end, key) for key, (start, end) in Board.of(text).spans.items()])


def task_units(text: str) -> list[Unit]:
    task = next(iter(Board(text)), None)
    if task is None:
        return page_units(text)
    spans: list[tuple[int, int, str | None]] = [(task.start, task.heading_end, "title")]
    for entry in task.entries:
        if entry.key:
            single = entry.key not in APPENDED and entry is task.fields[entry.key][0]
            spans.append((entry.start, entry.end, entry.key if single else None))
    return _cut(text, spans)
