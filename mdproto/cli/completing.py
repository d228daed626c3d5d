"""What Tab offers for a task, a role or a state. Imported only when a shell asks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from click.shell_completion import CompletionItem

from mdproto.errors import Problem
from mdproto.project.project import Project
from mdproto.protocol.card import ROLE_NAME
from mdproto.protocol.states import State
from mdproto.protocol.text import one_line
from mdproto.protocol.vocabulary import STATE_WORDS, role_key, word


def complete(kind: str, incomplete: str) -> list[CompletionItem[str]]:
    """Outside a project there is nothing to offer, and an error would garble the prompt."""
    # Roles and ids may be given as a list: `PM,Claude1`.
    earlier, comma, last = incomplete.rpartition(",")
    with suppress(Problem, OSError):
        choices = {"id": _tasks, "role": _roles, "state": _states}[kind](last)
        # fish would end a description at a comma.
        return [CompletionItem(earlier + comma + value, help=about.replace(",", "")) for value, about in choices]
    return []


def _tasks(typed: str) -> Iterator[tuple[str, str]]:
    board = Project.of_caller().working().board
    for key in board.spans:
        if "#" not in key and key.startswith(typed.upper()):
            yield key, one_line(f"{board[key].status_word} {board[key].title}", 60)


def _roles(typed: str) -> Iterator[tuple[str, str]]:
    for key, role in sorted(Project.of_caller().working().roles.items()):
        if key.startswith(role_key(typed)) and ROLE_NAME.fullmatch(role):
            yield role, ""


def _states(typed: str) -> Iterator[tuple[str, str]]:
    for state in State:
        chinese = word(STATE_WORDS, state, "zh")
        if state.startswith(typed.lower()):
            yield state.value, chinese
        elif chinese.startswith(typed):
            yield chinese, state.value
