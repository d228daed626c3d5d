"""Hover, go-to-definition and the outline."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from lsprotocol import types

from mdproto.lsp.buffer import Buffer
from mdproto.lsp.view import View
from mdproto.protocol import fields
from mdproto.protocol.change import state_word
from mdproto.protocol.states import DONE
from mdproto.protocol.task import Task
from mdproto.protocol.text import one_line, printable
from mdproto.wording import editor

_ID = re.compile(rf"(?<![A-Za-z0-9]){fields.ID}")
_MOST_LINES = 30


class Mention(NamedTuple):
    """A task or a role, where the buffer names it."""

    span: tuple[int, int]
    path: str  # where it is defined
    offset: int
    text: str


def _mention(view: View, position: types.Position) -> Mention | None:
    files, text, offset = view.files, view.buffer.text, view.buffer.offset(position)
    start, end = view.buffer.line_span(position.line)

    def at_cursor(pattern: re.Pattern[str]) -> re.Match[str] | None:
        return next(
            (found for found in pattern.finditer(text, start, end) if found.start() <= offset <= found.end()), None
        )

    if (found := at_cursor(_ID)) and (task := files.find(fields.task_id(found[0]))):
        path = files.layout.board if task.id in files.board else files.layout.archive
        return Mention(found.span(), path, task.start, task.text.strip())
    for role in sorted(filter(None, files.roles.values()), key=len, reverse=True):
        if found := at_cursor(re.compile(rf"(?<![A-Za-z0-9]){re.escape(role)}(?![A-Za-z0-9])", re.I)):
            card = files.card(role)
            about = [f"{role} · {card.path}" if card else view.say(editor.THE_PM)]
            about += [f"STOP_NOW: {card.stop_now}"] if card and card.stop_now else []
            open_tasks = (task for task in files.board if task.state is not DONE and task.is_owned_by(role))
            about += [f"{task.id} {_state(task)} · {task.title}" for task in open_tasks]
            return Mention(found.span(), card.path if card else files.layout.overview, 0, "\n".join(about))
    return None


def _state(task: Task) -> str:
    return state_word(task.state, task) if task.state else "?"


def hover(view: View, position: types.Position) -> types.Hover | None:
    if not (mention := _mention(view, position)):
        return None
    lines = printable(mention.text).split("\n")
    text = "\n".join([line[:300] for line in lines[:_MOST_LINES]])
    if len(lines) > _MOST_LINES:
        text += "\n…"
    # Fenced, so that the editor shows no link or image that an agent wrote.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    contents = types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{text}\n{fence}")
    return types.Hover(contents, view.buffer.range(*mention.span))


def definition(view: View, position: types.Position, buffer_of: Callable[[str], Buffer]) -> types.Location | None:
    mention = _mention(view, position)
    if not mention or mention.path not in view.files.files:
        return None
    target = buffer_of(mention.path)
    return types.Location(target.uri, target.range(mention.offset, mention.offset))


def outline(view: View) -> list[types.DocumentSymbol]:
    files, buffer = view.files, view.buffer
    board = files.board if view.is_board else files.archive if buffer.path == files.layout.archive else ()
    return [
        types.DocumentSymbol(
            name=one_line(f"{task.id} {task.title}", 120),
            detail=" · ".join([_state(task), *files.owners(task)]),
            kind=types.SymbolKind.Event,
            range=buffer.range(task.start, max(task.heading_end, task.start + len(task.text.rstrip()))),
            selection_range=buffer.range(task.start, task.heading_end),
        )
        for task in board
    ]
