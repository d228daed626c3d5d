"""The JSON that every face gives for tasks and for the project."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mdproto.protocol.order import holds_dependants
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import BLOCKED, IN_PROGRESS, REJECTED, SUBMITTED, State
from mdproto.protocol.task import Task

if TYPE_CHECKING:
    from mdproto.project.history import History


def task_row(snapshot: Snapshot, task: Task) -> dict[str, Any]:
    return {
        "id": task.id,
        "title": task.title,
        "status": task.state,
        "owners": snapshot.owners(task),
        "files": task.files,
        "after": task.after,
        "line": task.line,
    }


def task_details(snapshot: Snapshot, task: Task, history: History) -> dict[str, Any]:
    return task_row(snapshot, task) | {
        "archived": task.id not in snapshot.board,
        "priority": task.priority,
        "accept": task.accept or None,
        "description": task.description,
        "notes": task.texts("note"),
        "question": task.question,
        "reason": reason(task, history),
        "submissions": [block.fields for block in task.submissions],
        "text": task.text.strip(),
    }


def reason(task: Task, history: History) -> str | None:
    """Why a task is rejected or blocked: what came with the move or, if that is not committed, its last words."""
    if task.state not in (REJECTED, BLOCKED):
        return None
    move = history.last_move(task.id)
    if move and move.new is task.state and move.reason:
        return move.reason
    return task.remark or next(reversed(task.texts("note")), None)


def _hold(snapshot: Snapshot, task: Task, history: History) -> tuple[str, bool] | None:
    """Why a task cannot start yet, and whether only the PM can change that."""
    if task.plan == "needed":
        return "needs a plan that the PM has accepted", True
    waits = ""
    for key in task.after:
        if not (other := snapshot.find(key)):
            return f"waits for {key}, which does not exist", True
        why = holds_dependants(other.state, unlanded=False, abandoned=history.is_abandoned(key))
        if why in ("blocked", "abandoned"):
            return f"waits for {key}, which is {why}", True
        waits = waits or (f"waits for {key}" if why else "")
    return (waits, False) if waits else None


def project_status(snapshot: Snapshot, history: History) -> dict[str, Any]:
    by_state: dict[State | None, list[Task]] = {state: [] for state in (*State, None)}
    for task in snapshot.board:
        by_state[task.state].append(task)

    def ids(state: State, role: str) -> list[str]:
        return [task.id for task in by_state[state] if task.is_owned_by(role) and task.id not in held]

    startable = [*by_state[REJECTED], *by_state[State.READY]]
    held = {task.id: hold for task in startable if (hold := _hold(snapshot, task, history))}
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
        "submitted": [task.id for task in by_state[SUBMITTED]],
        "questions": [{"id": t.id, "text": t.question} for t in by_state[IN_PROGRESS] if t.question],
        "held": [{"id": key, "reason": why, "needs_pm": needs_pm} for key, (why, needs_pm) in held.items()],
        "blocked": [{"id": task.id, "reason": reason(task, history)} for task in by_state[BLOCKED]],
        "unreadable": [task.id for task in by_state[None]],
    }
