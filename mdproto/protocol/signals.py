"""STOP_NOW and PROJECT_STATUS, read from the raw text so that they work in a broken file."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import Literal, NamedTuple

from mdproto.protocol import fields
from mdproto.protocol.page import RULE, Page
from mdproto.protocol.vocabulary import LABELS, SECTIONS, index

Place = Literal["front-matter", "line", "section"]
Label = Callable[[str, str], fields.Field | None]

LONE_HASH = r"(?<!\S)#(?!\S)"  # opens a comment in front matter, where `#12 broke prod` is a reason
_YAML_ENTRY = r"(?m)^(\S.*)(?>(?:\s*+(?:(?<=[ \t])\S|- ).*)*)"
_WORDS_OF_A_LINE = r"\S(?:[^\n]*\S)?"
_NEW_THOUGHT = r"[#>|]|={7}|<{7}|[^:：]{1,40}[:：]"
# A signal's name at the start of a line, without the plain `NAME:`. It may be prose about the signal.
_LOOSE_LABEL = (
    r"(?>(?:\x1b\[[0-9;]*m|[^\w`~\[#])*)(?i:{name})(?>(?:\x1b\[[0-9;]*m|[*_])*)(?![A-Za-z0-9])"
    r"(?:(?:\s*+[(（][^()（）]*+[)）][*_]*+)?\s*+(?:[:：=＝][*_]*+|(?P<cell>\|)))?"
)
_FIRST_SECTION = re.compile(r"^[ \u3000]{0,3}##", re.M)


class ProjectStatus(StrEnum):
    """From the least stopped to the most."""

    ACTIVE = "ACTIVE"
    PAUSED = "PAUSED"
    UNKNOWN = "UNKNOWN"
    DONE = "DONE"


_STATUSES = {
    "active": ProjectStatus.ACTIVE,
    "running": ProjectStatus.ACTIVE,
    "paused": ProjectStatus.PAUSED,
    "done": ProjectStatus.DONE,
}


class Signal(NamedTuple):
    value: str
    line: int
    start: int  # the stretch of the file that holds the value, comments included
    end: int
    place: Place
    pieces: tuple[tuple[int, int], ...]  # where the value stands; comments and line ends lie between


def read_signals(page: Page, key: str) -> list[Signal]:
    """Every place where the page gives `stop_now` or `project_status`, set or not."""
    plain = [*_in_front_matter(page, key), *_above_first_section(page, key, _plain_label), *_in_headings(page, key)]
    if plain or not (loose := list(_above_first_section(page, key, _loose_label))):
        return plain
    if key == "project_status":
        return loose if len(loose) == 1 and _is_one_status(loose[0].value) else []
    # A card that lost its only signal would be no card, and stop nobody.
    sections = index(SECTIONS)
    return loose if any(heading.name in sections for heading in page.headings) else []


def unread_signals(page: Page, key: str) -> list[Signal]:
    """Lines that start with the name, and may be prose."""
    loose = list(_above_first_section(page, key, _loose_label))
    return loose if loose and read_signals(page, key) != loose else []


def _is_one_status(value: str) -> bool:
    word = status_word(value)
    return bool(word.meaning) and not fields.WORD.search(value, word.end)


def _plain_label(line: str, key: str) -> fields.Field | None:
    field = fields.read_field(line, quoted=True)
    return field if field and field.key == key else None


def _loose_label(line: str, key: str) -> fields.Field | None:
    if key[:4] not in line.lower() or _plain_label(line, key):
        return None
    found = re.match(_LOOSE_LABEL.format(name=key.replace("_", r"\\?_")), line)
    return fields.Field(key, found.end(), "|" if found["cell"] else "") if found else None


def _signal(page: Page, place: Place, start: int, text: str) -> Signal:
    """`text` is what follows the label, with line breaks in the place of all that is not the value."""
    found = list(re.finditer(_WORDS_OF_A_LINE, text))
    pieces = tuple((start + piece.start(), start + piece.end()) for piece in found)
    return Signal(" ".join(piece[0] for piece in found), page.line(start), start, start + len(text), place, pieces)


def _blank(match: re.Match[str]) -> str:
    return "\n" * len(match[0])


def _after_label(text: str, field: fields.Field) -> str:
    value = text[field.value_at :]
    return re.sub(rf"{re.escape(field.closer)}(?=\s*+\Z)", _blank, value) if field.closer else value


def _in_front_matter(page: Page, key: str) -> Iterator[Signal]:
    start, end = page.front_matter
    for entry in re.finditer(_YAML_ENTRY, page.plain[start:end]) if end else ():
        field = fields.read_field(entry[1])
        if field and field.key == key:
            value = Page(entry[0]).uncommented(field.value_at, len(entry[0]))
            at = start + entry.start() + field.value_at
            yield _signal(page, "front-matter", at, re.sub(LONE_HASH + ".*", _blank, value))


def _above_first_section(page: Page, key: str, label: Label) -> Iterator[Signal]:
    section = _FIRST_SECTION.search(page.visible)
    lines = list(page.lines(0, section and section.start()))
    for number, (at, line) in enumerate(lines):
        if not (field := label(line, key)):
            continue
        last = number
        if not fields.value_of(line, field):
            while last + 1 < len(lines) and is_a_reason_below(line, lines[last + 1][1]):
                last += 1
        own = _after_label(page.uncommented(at, at + len(line)), field)
        below = page.uncommented(at + len(line), lines[last][0] + len(lines[last][1]))
        yield _signal(page, "line", at + field.value_at, own + below)


def is_a_reason_below(label: str, line: str) -> bool:
    """Whether `line` goes on from an empty signal."""
    if not line.strip() or fields.read_field(line, quoted=True) or re.fullmatch(RULE, line):
        return False
    if _loose_label(line, "stop_now") or _loose_label(line, "project_status"):
        return False
    if fields.indent_of(line) >= fields.indent_of(label) + 2:
        return True
    is_the_next_item = fields.BULLET.match(label) and fields.BULLET.match(line)
    return not is_the_next_item and not re.match(_NEW_THOUGHT, line.lstrip())


def _in_headings(page: Page, key: str) -> Iterator[Signal]:
    # A board has thousands of headings, and this one in hardly any.
    if not re.search(rf"#[^\na-zA-Z#]{{0,12}}+(?i:{key.replace('_', '.{0,2}')})", page.visible):
        return
    deepest = 3  # a page may have no `##` at all
    for position, heading in enumerate(page.headings):
        deepest = 2 if heading.level == 2 else deepest
        if heading.level > deepest or LABELS.get(heading.name) != key:
            continue
        colon = re.compile(r"[^:：(（\n]*+[:：][*_]*+").match(page.visible, heading.start)
        start = colon.end() if colon else heading.end
        end = page.section_end(position) if heading.level > 1 else heading.end
        # Code under the heading is a reason too.
        first, *body = page.uncommented(start, end).split("\n")
        yield _signal(page, "section", start, "\n".join([first, *(_undressed(line, key) for line in body)]))


def _undressed(line: str, key: str) -> str:
    if re.fullmatch(RULE + r"|\s*+(?:`{3,}+|~{3,}+)\w*+\s*+", line):
        return "\n" * len(line)
    field = fields.read_field(line)
    return "\n" * field.value_at + _after_label(line, field) if field and field.key == key else line


def stop_reason(signals: list[Signal]) -> str | None:
    return next((signal.value for signal in signals if signal.value), None)


def status_word(text: str) -> fields.Choice[ProjectStatus]:
    return fields.read_choice(text, _STATUSES)


def status_of(signal: Signal) -> ProjectStatus:
    if not signal.value.strip("\"'"):
        return ProjectStatus.ACTIVE
    return status_word(signal.value).meaning or ProjectStatus.UNKNOWN


def most_stopped(statuses: list[ProjectStatus]) -> ProjectStatus:
    return max(statuses, key=list(ProjectStatus).index, default=ProjectStatus.ACTIVE)
