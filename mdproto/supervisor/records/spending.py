"""What has been spent against the budgets, whether or not a supervisor is running.

A supervisor counts its own runs in `counters.json`, which nobody else writes. A run that a person starts adds a line to
`spent.jsonl`, and whoever asks adds the two up.
"""

from __future__ import annotations

import json
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from mdproto.errors import Problem
from mdproto.project import settings, storage
from mdproto.project.history import History
from mdproto.project.project import Project
from mdproto.protocol import readiness
from mdproto.protocol.readiness import Reason
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.start_facts import Spent
from mdproto.protocol.states import WORKABLE
from mdproto.supervisor.policy import availability
from mdproto.supervisor.policy.state import PolicyState
from mdproto.supervisor.policy.world import Limits, Now, RoleView, SpentByHand, TaskView, World
from mdproto.supervisor.records import journal, saved_counters
from mdproto.supervisor.records.run_records import Manifest

FILE = "spent.jsonl"


class _Charge(NamedTuple):
    run: str
    role: str
    task: str
    unblocked: str  # the task's budget starts again when it is next unblocked
    day: str
    cost: float
    tokens: int


def today() -> str:
    return time.strftime("%Y-%m-%d")


def last_unblock(history: History, task: str) -> str:
    moves = reversed(history.by_task.get(task, ()))
    return next((move.commit for move in moves if move.unblocks), "")


def charge(project: Project, history: History, manifest: Manifest) -> None:
    """Record the cost of a finished run that a person started. It counts once, however often it is recorded."""
    outcome, task = manifest.result.outcome, next(iter(manifest.tasks), "")
    if outcome and (outcome.cost or outcome.tokens):
        unblocked, day = last_unblock(history, task), time.strftime("%Y-%m-%d", time.localtime(manifest.result.ended))
        line = _Charge(manifest.id, manifest.role, task, unblocked, day, outcome.cost or 0, outcome.tokens or 0)
        journal.append(project.state_path(FILE), line._asdict())


def _charges(project: Project) -> Collection[_Charge]:
    found = {}
    for line in (storage.read_text(project.state_dir / FILE) or "").splitlines():
        with suppress(ValueError, TypeError, KeyError):  # a full disk cut it short
            record = storage.FIRST.upgraded(json.loads(line), FILE)
            found[record["run"]] = _Charge(**record)._replace(cost=float(record["cost"]), tokens=int(record["tokens"]))
    return found.values()


def by_hand(project: Project, history: History | None = None) -> SpentByHand:
    """What the runs that people started have spent: today by role and, given `history`, by task."""
    by_roles: dict[str, Spent] = {}
    on_tasks: dict[str, Spent] = {}
    day = today()
    for each in _charges(project):
        spent = Spent(each.cost, each.tokens)
        if each.day == day:
            by_roles[each.role] = by_roles.get(each.role, Spent()) + spent
        if history and each.unblocked == last_unblock(history, each.task):
            on_tasks[each.task] = on_tasks.get(each.task, Spent()) + spent
    return SpentByHand(day if by_roles else "", by_roles, on_tasks)


def spent_today(project: Project) -> dict[str, Spent]:
    """What each role has spent today."""
    return availability.spent_today(saved_counters.load(project), by_hand(project), today())


class Budgets:
    """The rules of the budgets, for a caller that is not a supervisor."""

    def __init__(self, project: Project, files: Snapshot, history: History) -> None:
        self._files, self._history = files, history
        self._memory, self._by_hand = saved_counters.load(project), by_hand(project, history)

    def why_not(self, role: str, task: str) -> Reason | None:
        """The budget, daily or the task's, that keeps this role from another run for this task."""
        daily, own = self._ask(role, task)
        return daily or own

    def tasks_over(self) -> Iterator[str]:
        """The open tasks whose own budget is spent."""
        for key in dict.fromkeys([*self._memory.counters, *self._by_hand.on_tasks]):
            if (task := self._files.board.get(key)) and task.state in WORKABLE:
                with suppress(Problem):  # `check` reports bad settings
                    if self._ask(next(iter(task.owners), ""), key)[1]:
                        yield key

    def _ask(self, role: str, key: str) -> tuple[Reason | None, Reason | None]:
        task = TaskView(key, None, unblocked=last_unblock(self._history, key))
        own, shared = (Limits.of(settings.load(self._files, name)) for name in (role or None, None))
        world = World({key: task}, {role: RoleView(role, own)}, shared, by_hand=self._by_hand)
        facts = availability.start_facts(PolicyState(world=world, memory=self._memory), Now(0, 0, today()))
        return readiness.daily_budget(facts.role(role), facts), readiness.task_budget(task, facts.role(role), facts)
