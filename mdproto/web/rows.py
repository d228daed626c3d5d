"""The tasks as the page lists them. Only those whose text or history has changed are read again."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from mdproto.project.actor import Actor
from mdproto.project.history import History
from mdproto.project.submissions.outcomes import Accepted, Outcomes, holds
from mdproto.project.views.tasks import reason, task_row
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import DRAFT, STARTABLE, Party, State
from mdproto.protocol.task import DEFAULT_PRIORITY, Task
from mdproto.protocol.text import one_line
from mdproto.protocol.vocabulary import is_pm
from mdproto.web.actions import offered

_EXCERPT = 300


class Row(NamedTuple):
    revision: int  # at which it last changed
    json: dict[str, Any]


class Rows:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._shown = Snapshot({})
        self._read: dict[str, dict[str, Any]] = {}  # what each task's own text and history say
        self._accepted: dict[str, Accepted | None] = {}
        self.by_id: dict[str, Row] = {}  # in board order; replaced, never changed

    def update(
        self,
        revision: int,
        shown: Snapshot,
        committed: Snapshot,
        history: History,
        *,
        moved: Iterable[str],
        outcomes: Outcomes,
    ) -> None:
        board, read = shown.board, self._read
        stale = {*board.changed_keys(self._shown.board), *moved}
        for key in board.spans if shown.roles != self._shown.roles else stale:
            self._accepted[key] = Accepted.of(board[key]) if key in board and "#" not in key else None
            if key not in board or "#" in key:
                read.pop(key, None)
            elif board[key].state:
                read[key] = self._row(shown, board[key], history)
            else:
                # A task whose state cannot be read stays where it last stood.
                old = committed.board.get(key)
                last = read.get(key) or self._row(shown, old if old and old.state else board[key], history)
                read[key] = last | {"invalid": True}
        self._shown = shown

        archived = {other for row in read.values() for other in row["after"] if other not in read}
        ends = outcomes.of(
            [*self._accepted.values(), *map(Accepted.of, filter(None, map(shown.archive.get, archived)))]
        )

        def is_in_the_way(other: str) -> bool:
            found = None if other in read else shown.archive.get(other)
            state: State | None = read[other]["status"] if other in read else found.state if found else None
            return bool(holds(state, ends.get(other)))

        uncommitted = set(board.changed_keys(committed.board))
        rows = {}
        for key in filter(read.__contains__, board.spans):
            own, old_row = read[key], self.by_id.get(key)
            waits = next(filter(is_in_the_way, own["after"]), None) if own["status"] in (DRAFT, *STARTABLE) else None
            now = own | {"waits_for": waits, "uncommitted": key in uncommitted}
            if end := ends.get(key):
                now |= {"outcome": end.public, "unlanded": None if end.public else end.kind}
            rows[key] = old_row if old_row and old_row.json == now else Row(revision, now)
        self.by_id = rows

    def _row(self, snapshot: Snapshot, task: Task, history: History) -> dict[str, Any]:
        row, move = task_row(snapshot, task), history.last_move(task.id)
        del row["line"]  # or a line added at the top would change every row
        self_test = task.submissions[-1].fields.get("test") if task.submissions else None
        return row | {
            "priority": DEFAULT_PRIORITY if task.priority is None else task.priority,
            "excerpt": one_line(task.description, _EXCERPT),
            "question": task.question,
            "reason": reason(task, history),
            "self_test": self_test and one_line(self_test, _EXCERPT),
            "submitted": task.submissions[-1].commit if task.submissions else None,
            "moved": move.time if move and move.new is task.state else None,
            "unlanded": None,
            "invalid": task.state is None,
            **offered(task, self._parties(task)),
        }

    def _parties(self, task: Task) -> set[Party]:
        roles = self._actor.roles
        # With no role known, the PM's verbs are offered: their refusal says how to give one.
        holds = {Party.PM: not roles or any(map(is_pm, roles)), Party.OWNER: any(map(task.is_owned_by, roles))}
        return {party for party in Party if holds[party]}
