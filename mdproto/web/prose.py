"""Markdown as a tree of harmless elements. The page builds them one by one, and parses no HTML."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

import mistune

_LONGEST = 10_000  # mistune is quadratic on some input
_TAGS = {
    "paragraph": "p",
    "heading": "h4",
    "block_quote": "blockquote",
    "list_item": "li",
    "emphasis": "em",
    "strong": "strong",
    "codespan": "code",
    "block_code": "pre",
    "block_html": "p",
    "linebreak": "br",
    "softbreak": "br",
    "thematic_break": "hr",
    "table": "table",
    "table_head": "tr",
    "table_row": "tr",
    "table_cell": "td",
}
_WEB_ADDRESS = re.compile(r"https?://", re.I)


def _keep_star(_: mistune.InlineParser, match: re.Match[str], state: mistune.InlineState) -> int:
    state.append_token({"type": "glob", "raw": match[0]})
    return match.end()


_parse = mistune.create_markdown(renderer=None, plugins=["table", "url"])
# `src/*.py, tests/*.py` is two patterns, and no emphasis.
_parse.inline.register("glob", r"(?<=/)\*+|\*+(?=/|\.\w)", _keep_star, before="emphasis")


def prose(text: str) -> list[Any]:
    """Each node is a string or `[tag, children]`. A link has its address as a third item."""
    if len(text) > _LONGEST:
        return [["pre", [text]]]
    tokens = _parse(text)
    assert not isinstance(tokens, str)
    return list(_nodes(tokens))


def _nodes(tokens: Iterable[dict[str, Any]]) -> Iterator[Any]:
    for token in tokens:
        kind, attributes = token["type"], token.get("attrs", {})
        children = list(_nodes(token["children"])) if "children" in token else [token["raw"]] if "raw" in token else []
        if kind in ("link", "image"):
            url = attributes["url"]
            yield from [["a", children or [url], url]] if _WEB_ADDRESS.match(url) else [*children, f" ({url})"]
        elif kind == "list":
            yield ["ol" if attributes["ordered"] else "ul", children]
        elif kind in _TAGS:
            yield [_TAGS[kind], children]
        else:
            yield from children
