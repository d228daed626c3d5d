"""A markdown file as the readers see it: code and comments blanked out, offsets unchanged."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from mdproto.protocol.frontmatter import front_matter_span

_HIDER = re.compile(r"```|~~~|<!--")
_FENCE = re.compile(r"([ \t]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?)(`{3,}+(?=[^`]*+$)|~{3,}+)")
_CLOSER = re.compile(r"^([ \t]*+)(`{3,}+|~{3,}+)[ \t]*+$", re.M)
_CLOSER_OR_MARGIN = re.compile(_CLOSER.pattern + r"|^(?=\S)", re.M)
_INLINE = re.compile(r"\\[\\`<]|`++|<!--")
_BACKTICKS = re.compile(r"`+")
_PARAGRAPH_END = re.compile(r"\n[ \t]*+(?:\n|#{1,6}\s)")
# `###T1` is read too, so that a task cannot vanish for want of a space.
HEADING = r"[ \u3000]{0,3}(#{1,6}+(?=[^\S\n]|$)|#{2,6}+(?!#))([^\n]*)"
_HEADINGS = re.compile("^" + HEADING, re.M)


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    text: str


class Page:
    def __init__(self, text: str) -> None:
        self.text = text
        self.unclosed: list[tuple[str, int]] = []  # "fence" or "comment", and its offset
        self.front_matter = front_matter_span(text)
        # Every replacement keeps its length, so that an offset means the same in both texts.
        self.plain = text.replace("\r\n", " \n").replace("\r", "\n").replace("\ufeff", " ")
        self._last_comment_end = self.plain.rfind("-->")
        self._paragraph_end = 0
        self._never_closed: set[str] = set()
        pieces, kept = [], 0
        for start, end in self._hidden():
            blank = "\n".join([" " * len(line) for line in self.plain[start:end].split("\n")])
            pieces += [self.plain[kept:start], blank]
            kept = end
        self.visible = "".join([*pieces, self.plain[kept:]])

    def line(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset) + 1

    def line_end(self, offset: int) -> int:
        end = self.plain.find("\n", offset)
        return len(self.plain) if end < 0 else end

    @cached_property
    def newline(self) -> str:
        return newline_of(self.text)

    @cached_property
    def headings(self) -> list[Heading]:
        return [Heading(*m.span(), len(m[1]), m[2].strip()) for m in _HEADINGS.finditer(self.visible)]

    def section_end(self, position: int) -> int:
        """Where the section under `headings[position]` ends."""
        level = self.headings[position].level
        later = (self.headings[n] for n in range(position + 1, len(self.headings)))
        return next((heading.start for heading in later if heading.level <= level), len(self.text))

    def lines(self, start: int = 0, end: int | None = None) -> Iterator[tuple[int, str]]:
        for line in self.visible[start:end].split("\n"):
            yield start, line
            start += len(line) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.plain.split("\n")]))

    def _hidden(self) -> Iterator[tuple[int, int]]:
        """What is never closed hides nothing: it is reported, and the text below is still read."""
        text = self.plain
        yield self.front_matter
        position = self.front_matter[1]
        while found := _HIDER.search(text, position):
            start = max(text.rfind("\n", position, found.start()) + 1, position)
            position = self.line_end(found.start())
            at_margin = start == 0 or text[start - 1] == "\n"
            if at_margin and (fence := _FENCE.match(text, start, position)):
                if end := self._fence_end(fence, position):
                    yield fence.start(2), end
                    position = end
                else:
                    self.unclosed.append(("fence", start))
            elif text.find("<!--", start, position) >= 0:
                for comment in self._comments(start, position):
                    yield comment
                    position = max(position, comment[1])

    def _fence_end(self, fence: re.Match[str], position: int) -> int | None:
        indent, mark = len(fence[1].expandtabs(4)), fence[2]
        # Deep in a list, or as indented code, a fence ends at the next line on the margin.
        nested = indent >= 4 or bool(fence[1].strip())
        if not nested and mark[0] in self._never_closed:
            return None
        for closer in (_CLOSER_OR_MARGIN if nested else _CLOSER).finditer(self.plain, position):
            if closer[2] is None:
                return closer.start()
            if closer[2].startswith(mark) and len(closer[1].expandtabs(4)) <= (indent if indent > 1 else 0) + 3:
                return closer.end()
        if nested:
            return len(self.plain)
        self._never_closed.add(mark[0])
        return None

    def _comments(self, position: int, line_end: int) -> Iterator[tuple[int, int]]:
        text = self.plain
        margin = line_end - len(text[position:line_end].lstrip())
        last_run = {len(run[0]): run.start() for run in _BACKTICKS.finditer(text, position, line_end)}
        in_code = 0
        while token := _INLINE.search(text, position, line_end):
            start, position = token.span()
            if token[0][0] == "\\":
                position -= bool(in_code)
            elif token[0][0] == "`":
                if in_code == len(token[0]):
                    in_code = 0
                elif not in_code and last_run.get(len(token[0]), 0) > start:
                    in_code = len(token[0])
            elif not in_code:
                if end := self._comment_end(start, is_block=start == margin):
                    yield start, end
                    position = end
                else:
                    self.unclosed.append(("comment", start))
                    return

    def _comment_end(self, start: int, *, is_block: bool) -> int | None:
        limit = self._last_comment_end + 3
        if not is_block:
            if self._paragraph_end <= start:
                end = _PARAGRAPH_END.search(self.plain, start)
                self._paragraph_end = end.start() if end else len(self.plain)
            if self._paragraph_end == self._hopeless_paragraph:
                return None
            limit = min(limit, self._paragraph_end)
        close = self.plain.find("-->", start + 2, limit)
        if close < 0 and not is_block:
            self._hopeless_paragraph = self._paragraph_end
        return None if close < 0 else close + 3

    _hopeless_paragraph = -1


def newline_of(text: str) -> str:
    first = text.find("\n")
    return "\r\n" if first > 0 and text[first - 1] == "\r" else "\n"


def squeeze(text: str) -> str:
    """Text without its white space, whose changes are nobody's violation."""
    return "".join(text.replace("\ufeff", "").split())
