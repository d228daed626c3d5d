"""Rules about the order of tasks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from mdproto.protocol import fields
from mdproto.protocol.change import Change
from mdproto.protocol.findings import Finding, error, warning
from mdproto.protocol.order import cycles, open_dependency
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import ACCEPTED, BLOCKED, DRAFT, IN_PROGRESS, READY, SUBMITTED
from mdproto.protocol.task import Task


def graph_form(snapshot: Snapshot, tasks: Iterable[Task]) -> Iterator[Finding]:
    path, board = snapshot.layout.board, snapshot.board
    dependants = [task for task in tasks if task.after]
    for task in dependants:
        for other in task.after:
            if other not in board and other not in snapshot.archive:
                yield error("unknown-dependency", path, task.line_of("after"), task.id, other=other)
            elif _waits_for(board.get(other), task):
                yield warning("deadlock", path, task.line_of("after"), task.id, other=other)
    for cycle in cycles(board, [task.id for task in dependants]):
        for member in cycle[:-1][:20]:
            line = board[member].line_of("after")
            yield error("dependency-cycle", path, line, member, cycle=" → ".join(cycle))


def _waits_for(blocked: Task | None, helper: Task) -> bool:
    """`helper` was made to unblock `blocked`: one of them says so by naming the other."""
    if not blocked or blocked.state is not BLOCKED or helper.state in ACCEPTED:
        return False
    reason = " ".join([blocked.remark, blocked.description, *blocked.texts("note")])
    purpose = f"{helper.title} {helper.description}"
    return helper.id in _ids(reason) or (blocked.id in _ids(purpose) and bool(_UNBLOCKS.search(purpose)))


_UNBLOCKS = re.compile("unblock|解除|解锁|解阻", re.I)


def _ids(text: str) -> set[str]:
    return set(map(fields.task_id, re.findall(fields.ID, text)))


def starts(old: Task | None, new: Task) -> bool:
    was_waiting = old is None or old.state in (DRAFT, READY)
    return was_waiting and new.state in (IN_PROGRESS, SUBMITTED, *ACCEPTED)


def starts_too_early(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    if not starts(old, new):
        return
    path, line, facts = change.layout.board, new.line_of("status"), change.facts
    if held := open_dependency(change.after, new, facts.unlanded, facts.abandoned):
        yield error(f"dependency-open.{held.why}", path, line, new.id, other=held.task)
    if new.plan == "needed":
        yield error("plan-pending", path, line, new.id)


def added_while_running(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    if old and old.state is IN_PROGRESS and (added := [other for other in new.after if other not in old.after]):
        yield warning("late-dependency", change.layout.board, new.line_of("after"), new.id, other=added[0])
