"""The project at a glance, as `status` gives it in every face."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from mdproto.project.check.held_saves import pending_conflicts
from mdproto.project.history import History
from mdproto.project.project import Project
from mdproto.project.submissions.outcomes import FINAL, Outcomes, TaskOutcome, holds, why_not_landed
from mdproto.project.views.tasks import reason
from mdproto.protocol.order import holds_files
from mdproto.protocol.overlap import Claims
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import APPROVED, BLOCKED, DONE, DRAFT, IN_PROGRESS, REJECTED, SUBMITTED, State
from mdproto.protocol.task import Task
from mdproto.wording.submissions import WAITS_FOR_UNLANDED

_LEFT_TO_THE_PM: dict[State | None, str] = {BLOCKED: ", which is blocked", DRAFT: ", which is a draft"}


def _hold(snapshot: Snapshot, task: Task, outcomes: Mapping[str, TaskOutcome]) -> tuple[str, bool] | None:
    """Why a task cannot start yet, and whether only the PM can change that."""
    if task.plan == "needed":
        return "needs a plan that the PM has accepted", True
    waits = ""
    for key in task.after:
        if not (other := snapshot.find(key)):
            return f"waits for {key}, which does not exist", True
        why = holds(other.state, outcomes.get(key))
        if why == "unlanded" and outcomes[key].needs_pm:
            return WAITS_FOR_UNLANDED(other=key), True
        if why in ("blocked", "abandoned"):
            return f"waits for {key}, which is {why}", True
        waits = waits or (f"waits for {key}" if why else "")
    return (waits, False) if waits else None


def _waits_for_files(
    snapshot: Snapshot,
    outcomes: Mapping[str, TaskOutcome],
    branches: Collection[str],
    ready: list[Task],
    held: Collection[str],
) -> Iterator[tuple[str, tuple[str, bool]]]:
    """`held` tasks wait for something else, and have let go of their files."""
    if not (ready := [task for task in ready if task.files and task.id not in held]):
        return
    claims = Claims()
    for task in snapshot.board:
        has_work = outcomes[task.id].kind == "pending" if task.id in outcomes else task.id in branches
        if task.id not in held and holds_files(task.state, has_branch=has_work, abandoned=False):
            claims.add(task.id, task.files)
    for task in ready:
        if task.id not in branches and (rival := next(claims.rivals(task.files), None)):
            stuck = _LEFT_TO_THE_PM.get(snapshot.board[rival].state, "")
            yield task.id, (f"waits for the files of {rival}{stuck}", bool(stuck))


def _unlanded(task: Task, outcome: TaskOutcome) -> dict[str, Any]:
    why = why_not_landed(outcome, task.submissions[-1].commit if task.submissions else "")
    return {"id": task.id, "reason": why, "needs_pm": outcome.needs_pm}


def project_status(project: Project, snapshot: Snapshot, history: History) -> dict[str, Any]:
    by_state: dict[State | None, list[Task]] = {state: [] for state in (*State, None)}
    for task in snapshot.board:
        by_state[task.state].append(task)

    def ids(state: State, role: str) -> list[str]:
        return [task.id for task in by_state[state] if task.is_owned_by(role) and task.id not in held]

    startable = [*by_state[REJECTED], *by_state[State.READY]]
    finished, looked_up = [*by_state[APPROVED], *by_state[DONE]], Outcomes(project, snapshot, history)
    archived = (snapshot.archive.get(key) for task in startable for key in task.after if key not in snapshot.board)
    outcomes = looked_up.of_tasks([*finished, *archived])
    held = {task.id: hold for task in startable if (hold := _hold(snapshot, task, outcomes))}
    held |= dict(_waits_for_files(snapshot, outcomes, looked_up.branches, by_state[State.READY], held))
    ends = Counter(outcomes[task.id].public for task in finished)
    return {
        "project_status": snapshot.project_status,
        "roles": [
            {
                "name": card.role,
                "stop_now": card.stop_now,
                "working_on": ids(IN_PROGRESS, card.role),
                "next": ids(REJECTED, card.role) + ids(State.READY, card.role),
            }
            for card in snapshot.cards
        ],
        "counts": {state: len(by_state[state]) for state in State},
        "outcomes": {kind: ends[kind] for kind in FINAL},
        "unlanded": [_unlanded(task, outcomes[task.id]) for task in finished if not outcomes[task.id].public],
        "submitted": [task.id for task in by_state[SUBMITTED]],
        "questions": [{"id": t.id, "text": t.question} for t in by_state[IN_PROGRESS] if t.question],
        "held": [{"id": key, "reason": why, "needs_pm": needs_pm} for key, (why, needs_pm) in held.items()],
        "blocked": [{"id": task.id, "reason": reason(task, history)} for task in by_state[BLOCKED]],
        "conflicts": [
            {"id": found.task, "path": found.path, "line": found.line} for found in pending_conflicts(project, snapshot)
        ],
        "unreadable": [task.id for task in by_state[None]],
    }
