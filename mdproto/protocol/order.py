"""What a task's dependencies mean for when it may start."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

from mdproto.protocol.board import Board
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import ACCEPTED, BLOCKED, DONE, State
from mdproto.protocol.task import Task

Why = Literal["unfinished", "blocked", "abandoned", "unlanded"]


class Held(NamedTuple):
    task: str
    why: Why


def holds_dependants(state: State | None, *, unlanded: bool, abandoned: bool) -> Why | None:
    if state is BLOCKED:
        return "blocked"
    if state not in ACCEPTED:
        return "unfinished"
    return "abandoned" if abandoned and state is DONE else "unlanded" if unlanded else None


def open_dependency(
    snapshot: Snapshot, task: Task, unlanded: Collection[str], abandoned: Collection[str]
) -> Held | None:
    for other in task.after:
        found = snapshot.find(other)
        state = found.state if found else None
        if why := holds_dependants(state, unlanded=other in unlanded, abandoned=other in abandoned):
            return Held(other, why)
    return None


def cycles(board: Board, roots: Iterable[str]) -> Iterator[list[str]]:
    """Up to ten cycles that can be reached from `roots`, each closed and starting at its least id."""
    finished: set[str] = set()
    left = 10
    for root in roots:
        trail: dict[str, Iterator[str]] = {} if root in finished else {root: iter(board[root].after)}
        while trail and left:
            other = next(trail[next(reversed(trail))], None)
            if other is None:
                finished.add(trail.popitem()[0])
            elif other in trail:
                members = list(trail)
                members = members[members.index(other) :]
                least = members.index(min(members))
                yield members[least:] + members[: least + 1]
                left -= 1
            elif other not in finished and other in board:
                trail[other] = iter(board[other].after)


def holds_files(state: State | None, *, has_branch: bool, abandoned: bool) -> bool:
    """From its start until it lands or is cancelled."""
    return state in (State.IN_PROGRESS, State.SUBMITTED, State.REJECTED) or (has_branch and not abandoned)
