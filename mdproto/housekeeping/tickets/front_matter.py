"""A ticket's front matter, read as YAML one key at a time, so that a line which is not YAML spoils no other."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import yaml

_BEFORE_A_KEY = re.compile(r"\n(?=[^\s#\]}-][^\n]*[:：])")
_TICKET_NUMBER = re.compile(r"\s#\w")  # to YAML, the start of a comment


class Item(NamedTuple):
    line: int
    text: str
    quoted: bool


class Key(NamedTuple):
    name: str
    line: int
    items: list[Item]
    nested: bool


def read_keys(text: str, first_line: int) -> Iterator[tuple[range, list[Key]]]:
    """Each stretch of lines that is YAML, and the keys in it."""
    for piece in _BEFORE_A_KEY.split(text.removesuffix("\n")):
        lines = range(first_line, first_line + piece.count("\n") + 1)
        first_line = lines.stop
        try:
            # Nodes keep the text as typed. As a value, ticket 010 would be the number 8.
            node = yaml.compose(piece, yaml.SafeLoader)
        except (yaml.YAMLError, RecursionError):
            continue
        if node is None:
            yield lines, []
        elif isinstance(node, yaml.MappingNode) and not _loses_a_number(node, piece):
            yield lines, list(_keys(node, piece, lines.start, nested=False))


def _loses_a_number(node: yaml.MappingNode, piece: str) -> bool:
    """`Blocked by: #1, #2` and `title: Fix #12` are meant as typed."""
    is_marked_as_text = all(isinstance(value, yaml.ScalarNode) and value.style for _, value in node.value)
    lines = (line for line in piece.split("\n") if not line.lstrip().startswith("#"))
    return not is_marked_as_text and any(map(_TICKET_NUMBER.search, lines))


def _keys(node: yaml.MappingNode, piece: str, first_line: int, *, nested: bool) -> Iterator[Key]:
    for name, value in node.value:
        members = value.value if isinstance(value, yaml.SequenceNode) else [value]
        items = [item for member in members for item in _items(member, piece, first_line)]
        yield Key(piece[name.start_mark.index : name.end_mark.index], first_line + name.start_mark.line, items, nested)
        if isinstance(value, yaml.MappingNode) and not nested:
            yield from _keys(value, piece, first_line, nested=True)


def _items(node: yaml.Node, piece: str, first_line: int) -> list[Item]:
    if node.tag.endswith(":null"):
        return []
    style = node.style if isinstance(node, yaml.ScalarNode) else None
    text = node.value if isinstance(node, yaml.ScalarNode) else piece[node.start_mark.index : node.end_mark.index]
    # An escape can spell half a character, which no file can hold.
    lines = text.encode(errors="replace").decode().splitlines()
    return [Item(first_line + node.start_mark.line, line, style in ("'", '"')) for line in lines if line.strip()]
