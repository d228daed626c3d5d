"""Waiting until a role has work, or must stop."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Literal, NamedTuple

from mdproto.project import trailers
from mdproto.project.actor import Actor
from mdproto.project.check.judging import judge
from mdproto.project.check.start_facts import start_facts
from mdproto.project.check.summaries import summaries
from mdproto.project.follower import RESCAN_SECONDS, Follower
from mdproto.project.project import Project
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.protocol.findings import errors
from mdproto.protocol.readiness import need_of, start_order, why_not
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import WORKABLE
from mdproto.protocol.task import Task
from mdproto.protocol.vocabulary import is_pm, role_key

if TYPE_CHECKING:
    from mdproto.project.remote.sync import RemoteFollower

_QUIET = 0.1
# A verb refuses a task with someone's pending edits, so they get this long to be committed.
_COMMIT_GRACE = 3.0


class WaitResult(NamedTuple):
    result: Literal["work", "stop", "timeout"]
    reason: str | None = None  # why it must stop
    tasks: Sequence[Task] = ()  # in the order in which to take them
    committed: bool = True  # False: the work is there only in a pending edit


def wait(
    project: Project,
    files: Snapshot,
    actor: Actor,
    timeout: float | None,
    poll: float | None,
    remote: RemoteFollower | None = None,
) -> WaitResult:
    if actor.run:
        # The supervisor starts a new run when there is more to do, so this one must not linger.
        own = [task for task in _work(project, files, actor.roles) if task.id in actor.run.tasks]
        done = WaitResult("stop", "this run has nothing more to do, so exit now")
        return _stop(files, actor.roles) or (WaitResult("work", None, own) if own else done)
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    landings = project.code.common_dir / trailers.TASK_BRANCHES
    due = float("inf")
    with closing(Follower(project, files.layout, _QUIET, poll=poll, also=[landings])) as follower:
        while True:
            if remote and time.monotonic() >= remote.due:
                remote.sync()
                files = follower.read().files
            ahead = remote.ahead() if remote else None
            found = _look_ahead(project, ahead, actor.roles) if ahead else None
            outcome = _stop(files, actor.roles) or (found if ahead else _look(project, files, actor.roles))
            now = time.monotonic()
            due = min(due, now + _COMMIT_GRACE, deadline) if outcome else float("inf")
            if outcome and (outcome.committed or now >= due):
                return outcome
            if now >= deadline:
                return WaitResult("timeout")
            fetch_in = max(remote.due - now, 0) if remote else RESCAN_SECONDS
            if reading := follower.next(min(RESCAN_SECONDS, fetch_in, due - now, deadline - now)):
                files = reading.files


def _stop(files: Snapshot, roles: Sequence[str]) -> WaitResult | None:
    for card in filter(None, map(files.card, roles)):
        if card.stop_now:
            return WaitResult("stop", f"STOP_NOW: {card.stop_now}")
    status = files.project_status
    return None if status is ProjectStatus.ACTIVE else WaitResult("stop", f"PROJECT_STATUS is {status}")


def _look(project: Project, files: Snapshot, roles: Sequence[str]) -> WaitResult | None:
    if not (tasks := _work(project, files, roles)):
        return None
    before = project.committed(project.repo.head(), files.layout).reusing(files)
    if sure := [task for task in tasks if _is_committed(task, before)]:
        return WaitResult("work", None, sure)
    # A pending edit counts if someone could have made it.
    faults = errors(judge(project, before, files, Actor(tuple(files.roles.values()))))
    wrong = {fault.task for fault in faults if fault.path == files.layout.board}
    legal = [task for task in tasks if task.id not in wrong]
    return WaitResult("work", None, legal, committed=False) if legal else None


def _look_ahead(project: Project, pushed: Snapshot, roles: Sequence[str]) -> WaitResult | None:
    """On the remote's board, when this checkout is in no state to pull it."""
    tasks = _work(project, pushed, roles)
    return _stop(pushed, roles) or (WaitResult("work", None, tasks) if tasks else None)


def _is_committed(task: Task, before: Snapshot) -> bool:
    old = before.board.get(task.id)
    return bool(old and (old.state, old.owners, old.after) == (task.state, task.owners, task.after))


def _work(project: Project, files: Snapshot, roles: Sequence[str]) -> list[Task]:
    board, wanted = files.board, set(map(role_key, roles))
    tasks = summaries(project, board)
    once = [task for task in tasks.values() if task.id not in board.repeats]
    # A held task is not work for the PM here: a loop around `wait` would be handed it again and again.
    reviews = [task.id for task in once if need_of(task.state, task.question)] if any(map(is_pm, roles)) else []
    free = []
    if own := [task.id for task in once if task.state in WORKABLE and wanted.intersection(map(role_key, task.owners))]:
        facts = start_facts(files, tasks, Outcomes(project, files))
        free = sorted((facts.tasks[key] for key in own if not why_not(facts.tasks[key], facts)), key=start_order)
    return [board[key] for key in dict.fromkeys([*reviews, *(task.id for task in free)])]
