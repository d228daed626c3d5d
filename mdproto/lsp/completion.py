"""Completion of states, roles and task ids."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lsprotocol import types

from mdproto.lsp import moves
from mdproto.lsp.view import View
from mdproto.protocol import edits
from mdproto.protocol.change import state_word
from mdproto.protocol.edits import Splice
from mdproto.protocol.fields import read_field, task_id
from mdproto.protocol.states import SUBMITTED, State
from mdproto.protocol.task import Task
from mdproto.protocol.text import one_line
from mdproto.protocol.vocabulary import STATE_WORDS, word

TRIGGERS = (":", "：", " ", ",", "，")
_MOST_IDS = 200
_NAME_SO_FAR = re.compile(r"\w[\w.-]*$")
_ID_SO_FAR = re.compile(r"(?<![A-Za-z0-9])[A-Za-z][A-Za-z0-9_-]*$")
_REST = re.compile(r"[A-Za-z0-9_-]*")


def complete(view: View, position: types.Position) -> types.CompletionList:
    buffer = view.buffer
    offset, (start, end) = buffer.offset(position), buffer.line_span(position.line)
    line = view.files.page(buffer.path).visible[start:end]
    field, task = read_field(line), view.task_at(offset)
    key = field.key if field and task and start + field.value_at <= offset else None
    typed = line[: offset - start][-100:]
    if task and key == "status" and task.status and task.line_of("status") == position.line + 1:
        items = list(_states(view, task, offset))
    elif task and key in ("owner", "author"):
        roles = view.files.roles.values() if key == "owner" else view.files.owners(task)
        names = [(role, card.path if (card := view.files.card(role)) else "") for role in roles]
        items = _items(view, offset, _so_far(_NAME_SO_FAR, typed), names, types.CompletionItemKind.Value)
    else:
        so_far = _so_far(_ID_SO_FAR, typed)
        # In prose, a capital T starts many words that are not ids.
        wanted = key == "after" or re.search(r"\d", so_far)
        ids = _ids(view, so_far, task if key == "after" else None) if wanted else ()
        items = _items(view, offset, so_far, ids, types.CompletionItemKind.Reference)
    return types.CompletionList(is_incomplete=len(items) == _MOST_IDS, items=items)


def _so_far(pattern: re.Pattern[str], typed: str) -> str:
    return found[0] if (found := pattern.search(typed)) else ""


def _space_before(view: View, offset: int) -> str:
    return " " if view.buffer.text[offset - 1] in ":," else ""


def _states(view: View, task: Task, offset: int) -> Iterator[types.CompletionItem]:
    start, end, _ = edits.set_state(task, State.DRAFT)
    if not task.status_word:
        start = end = offset
    # An editor ignores an edit that does not hold the cursor.
    if not start <= offset <= end:
        return
    old, typed = view.draft.before.board.get(task.key), view.buffer.text[start:offset]
    lang = old.lang if old and old.state else task.lang if task.state else view.files.lang
    for number, state in enumerate(State):
        if old and state is old.state:
            continue
        label = word(STATE_WORDS, state, lang)
        splice, more = (start, end, _space_before(view, start) + label), list[Splice]()
        if not view.permits([splice], task.key):
            more = [moves.submission_block(view, task)] if state is SUBMITTED else []
            if not more or not view.permits([splice, *more], task.key):
                continue
            if more[0][0] <= end:  # two edits may not meet
                splice, more = (start, end, splice[2] + more[0][2]), []
        # Editors filter by what is typed: any spelling finds its state, and a finished word hides none.
        spelled = next((name for name in STATE_WORDS[state] if name.startswith(typed.lower())), label)
        yield types.CompletionItem(
            label=label,
            kind=types.CompletionItemKind.EnumMember,
            detail=state.value,
            sort_text=str(number),
            filter_text=typed + label if task.state else spelled,
            text_edit=view.buffer.edit(splice),
            additional_text_edits=[view.buffer.edit(extra) for extra in more] or None,
        )


def _ids(view: View, typed: str, dependant: Task | None) -> Iterator[tuple[str, str]]:
    """The latest first, since they are the likeliest."""
    prefix = task_id(typed)
    left_out = {dependant.id, *dependant.after} - ({prefix} - {dependant.id}) if dependant else set()
    boards = (view.files.board, view.files.archive)
    tasks = (board[key] for board in boards for key in reversed(board.spans) if key.startswith(prefix))
    for task in islice((task for task in tasks if task.key == task.id and task.id not in left_out), _MOST_IDS):
        yield task.id, " · ".join([one_line(task.title, 60), state_word(task.state, task) if task.state else "?"])


def _items(
    view: View, offset: int, typed: str, choices: Iterable[tuple[str, str]], kind: types.CompletionItemKind
) -> list[types.CompletionItem]:
    start, rest = offset - len(typed), _REST.match(view.buffer.text, offset)
    end = rest.end() if rest and typed else offset
    return [
        types.CompletionItem(
            label=label,
            kind=kind,
            detail=detail,
            sort_text=f"{number:04}",
            text_edit=view.buffer.edit((start, end, _space_before(view, start) + label)),
        )
        for number, (label, detail) in enumerate(choices)
    ]
