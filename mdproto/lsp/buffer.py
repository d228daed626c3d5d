"""Offsets in a file's text, and the editor's positions for them."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from mdproto.protocol.edits import Splice

# pygls cuts lines with `str.splitlines`, which also cuts at form feeds and U+2028. Editors do not.
_LINE_END = re.compile(r"\r\n?|\n")


class Buffer:
    def __init__(self, uri: str, path: str, text: str, codec: PositionCodec) -> None:
        self.uri, self.path, self.text, self._codec = uri, path, text, codec

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in _LINE_END.finditer(self.text))]

    def line_span(self, line: int) -> tuple[int, int]:
        """Of a line counted from 0, without its line end. A line past the end is the last one."""
        start = self._starts[max(0, min(line, len(self._starts) - 1))]
        end = _LINE_END.search(self.text, start)
        return start, end.start() if end else len(self.text)

    def words_span(self, line: int) -> tuple[int, int]:
        start, end = self.line_span(line)
        text = self.text[start:end]
        return (end - len(text.lstrip()), start + len(text.rstrip())) if text.strip() else (start, end)

    def offset(self, position: types.Position) -> int:
        start, end = self.line_span(position.line)
        on_its_line = types.Position(0, position.character)
        return start + self._codec.position_from_client_units([self.text[start:end] + "\n"], on_its_line).character

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        start, end = self.line_span(line)
        return types.Position(line, self._codec.client_num_units(self.text[start : min(offset, end)]))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def edit(self, splice: Splice) -> types.TextEdit:
        return types.TextEdit(self.range(splice[0], splice[1]), splice[2])
