"""STOP_NOW and PROJECT_STATUS, read from the raw text so that they work in a broken file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from mdproto.protocol import fields
from mdproto.protocol.page import Page
from mdproto.protocol.vocabulary import LABELS, fold

_RULE = re.compile(r"\s*(?:-{3,}|\*{3,}|_{3,})\s*")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
_YAML_COMMENT = re.compile(r"(?:^|(?<=\s))#(?=\s|$).*")
_NEW_THOUGHT = re.compile(r"\s*$|[#>|]|[^:：]{1,40}[:：]")
_SECTION = re.compile(r"\n[ \u3000]{0,3}##")


class ProjectStatus(StrEnum):
    """From the least stopped to the most."""

    ACTIVE = "ACTIVE"
    PAUSED = "PAUSED"
    UNKNOWN = "UNKNOWN"
    DONE = "DONE"


_STATUSES = {"": "ACTIVE", "active": "ACTIVE", "running": "ACTIVE", "paused": "PAUSED", "done": "DONE"}


class Signal(NamedTuple):
    value: str
    line: int
    start: int  # the stretch of the file that holds the value, comments included
    end: int
    place: str  # "front-matter", "line" or "section"


def read_signals(page: Page, key: str) -> list[Signal]:
    """Every place where the page gives `stop_now` or `project_status`, set or not."""
    return [*_in_front_matter(page, key), *_above_first_section(page, key), *_in_headings(page, key)]


def _in_front_matter(page: Page, key: str) -> Iterator[Signal]:
    start, end = page.front_matter
    for match in re.finditer(r"^(\S.*)((?:\n[ \t]+\S.*)*)", page.plain[start:end], re.M):
        field = fields.read_field(match[1])
        if field and field.key == key:
            value = _YAML_COMMENT.sub("", _COMMENT.sub("", match[0][field.value_at :]))
            at = start + match.start()
            yield Signal(
                " ".join(value.split()),
                page.line(at),
                at + field.value_at,
                at + len(match[0]),
                "front-matter",
            )


def _above_first_section(page: Page, key: str) -> Iterator[Signal]:
    section = _SECTION.search("\n" + page.visible)
    lines = list(page.lines(0, section and section.start()))
    for number, (at, line) in enumerate(lines):
        field = fields.read_field(line, quoted=True)
        if not field or field.key != key:
            continue
        value, end = fields.value_of(line, field), at + len(line)
        if not value:
            # The reason may have been typed on the lines right below.
            for below in range(number + 1, len(lines)):
                below_at, text = lines[below]
                indented = text.startswith(("  ", "\t", "\u3000")) and text.strip()
                if fields.read_field(text, quoted=True) or _RULE.fullmatch(text):
                    break
                if not indented and _NEW_THOUGHT.match(text):
                    break
                value, end = f"{value} {text.strip()}".strip(), below_at + len(text)
        yield Signal(value, page.line(at), at + field.value_at, end, "line")


def _in_headings(page: Page, key: str) -> Iterator[Signal]:
    # A board has thousands of headings, and this one in hardly any.
    if not re.search(rf"#\W{{0,8}}{key.replace('_', '.{0,2}')}", page.visible, re.I):
        return
    for position, heading in enumerate(page.headings):
        name = re.split(r"[:：(（]", heading.text, maxsplit=1)[0]
        if heading.level > 2 or LABELS.get(fold(name)) != key:
            continue
        start, end = heading.end, page.section_end(position) if heading.level == 2 else heading.end
        if heading.text[len(name) :].startswith((":", "：")):
            start = page.visible.index(heading.text, heading.start) + len(name) + 1
        # Code under the heading is a reason too, so only comments are taken out.
        body = _COMMENT.sub("", page.plain[start:end]).split("\n")
        values = [line.strip() for line in body if not _RULE.fullmatch(line)]
        values = [_unlabelled(value, key) for value in values]
        yield Signal(" ".join(filter(None, values)), page.line(heading.start), start, end, "section")


def _unlabelled(line: str, key: str) -> str:
    field = fields.read_field(line)
    return fields.value_of(line, field) if field and field.key == key else line


def stop_reason(signals: list[Signal]) -> str | None:
    return next((signal.value for signal in signals if signal.value), None)


def status_of(signal: Signal) -> ProjectStatus:
    first = re.search(r"[^\W_]+", signal.value)
    return ProjectStatus(_STATUSES.get(fold(first[0]) if first else "", "UNKNOWN"))


def most_stopped(statuses: list[ProjectStatus]) -> ProjectStatus:
    return max(statuses, key=list(ProjectStatus).index, default=ProjectStatus.ACTIVE)
