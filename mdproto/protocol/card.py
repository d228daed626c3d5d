"""A role card: whose it is, its STOP_NOW, its forbidden paths and its private notes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from mdproto.protocol import fields
from mdproto.protocol.frontmatter import read_front_matter
from mdproto.protocol.lines import squeeze
from mdproto.protocol.page import RULE, Page
from mdproto.protocol.signals import read_signals, stop_reason
from mdproto.protocol.text import from_markdown
from mdproto.protocol.vocabulary import SECTIONS, index, is_pm

ROLE_NAME = re.compile(r"\w[\w.-]{0,63}")

_SECTIONS = index(SECTIONS)
_PATH_LIKE = r"(?a)[/*]|^\.?[\w-]*+\.[\w.]*\w$"
_COMMENTARY = r"\s(?:#|[-—–]++\s)|[:：(（—]\s|[：（—]|\s\("


class Card:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.page = Page(text)
        self.signals = read_signals(self.page, "stop_now")
        self.front_matter = read_front_matter(text)
        named = self.front_matter.word("role")
        stem = path.rpartition("/")[2][: -len(".md")]
        self.role = named or re.split("[-－]", stem, maxsplit=1)[-1].strip()
        self.is_card = bool(self.signals or named) or is_pm(stem)

    @property
    def stop_now(self) -> str | None:
        reason = stop_reason(self.signals)
        return reason and from_markdown(reason)

    def _sections(self, kind: str) -> Iterator[tuple[int, int, int]]:
        """Where each section of this kind starts, where its body does, and where it ends."""
        end = 0
        for position, heading in enumerate(self.page.headings):
            if heading.start >= end and _SECTIONS.get(heading.name) == kind:
                end = self.page.section_end(position)
                yield heading.start, heading.end, end

    @cached_property
    def notes_span(self) -> tuple[int, int, int] | None:
        spans = list(self._sections("notes"))
        return spans[-1] if spans else None

    @property
    def notes(self) -> str:
        return self.text[self.notes_span[1] : self.notes_span[2]] if self.notes_span else ""

    @property
    def notes_section(self) -> str:
        return self.text[self.notes_span[0] : self.notes_span[2]] if self.notes_span else ""

    @cached_property
    def forbidden(self) -> tuple[str, ...]:
        """Gitignore-style patterns, from list items, code spans or a fenced block."""
        start, _, end = self.notes_span or (0, 0, 0)
        sections = (span for span in self._sections("forbidden") if not start <= span[0] < end)
        bodies = (self.page.uncommented(body, stop) for _, body, stop in sections)
        return tuple(pattern for body in bodies for line in body.split("\n") if line for pattern in _patterns(line))

    @property
    def definition(self) -> tuple[object, ...]:
        """Equal for two versions unless a part that is the PM's was changed."""
        start, _, end = self.notes_span or (0, 0, 0)
        text = squeeze(self.text[:start] + self.text[end:])
        return text, self.role, squeeze(self.stop_now or ""), self.forbidden, settings_shape(self.text)


def settings_shape(text: str) -> list[tuple[bool, list[str]]]:
    """The front matter without insignificant white space, for comparing."""
    lines = read_front_matter(text).yaml.split("\n")
    return [(line[0].isspace(), line.split()) for line in lines if line.strip()]


def _patterns(line: str) -> list[str]:
    listed = bool(fields.BULLET.match(line))
    line = fields.without_bullet(line).strip()
    if line.startswith(("```", "~~~", "#")) or re.fullmatch(RULE, line):
        return []
    # `apps/api/ (use `apps/sdk/` instead)` forbids the first only.
    head = re.split(_COMMENTARY, line, maxsplit=1)[0]
    return _paths(head, listed=listed) or _paths(line.replace("：", " "), listed=False)


def _paths(text: str, *, listed: bool) -> list[str]:
    if quoted := re.findall(r"`([^`]+)`", text):
        return [path for path in quoted if listed or text.startswith("`") or re.search(_PATH_LIKE, path)]
    words = fields.read_patterns(re.sub(r"^\*\*([^*/].*?)\*\*(?=\s|$)", r"\1", text))
    alone = len(words) == 1 and words[0].isascii() and text == words[0] and not text.endswith(".")
    return [word for word in words if alone or re.search(_PATH_LIKE, word)]
