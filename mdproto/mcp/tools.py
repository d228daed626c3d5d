"""The tools that only read. Those that write are the verbs, in `verb_tools`."""

from __future__ import annotations

import time
from typing import Annotated, Any

from anyio import from_thread
from pydantic import Field

from mdproto.errors import Problem
from mdproto.mcp.caller import Caller
from mdproto.mcp.registry import Registry
from mdproto.project.check.unread import unread_findings
from mdproto.project.check.working import check_working
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.project.verbs.transaction import readable_files, require_role
from mdproto.project.views.status import project_status
from mdproto.project.views.tasks import task_details, task_row
from mdproto.project.views.wait import WaitResult
from mdproto.project.views.wait import wait as wait_for_work
from mdproto.protocol.fields import task_id
from mdproto.protocol.findings import errors
from mdproto.protocol.states import State
from mdproto.protocol.verbs import NoSuchTask
from mdproto.protocol.vocabulary import STATES, fold
from mdproto.supervisor.landing import review_warnings
from mdproto.wording import servers as words

REGISTRY = Registry()
tool = REGISTRY.tool

Json = dict[str, Any]
Id = Annotated[str, Field(description="A task's id, such as T12.")]
StateName = Annotated[str, Field(description=f"One of: {', '.join(State)}.")]
MOST_ROWS = 100
_STINT = 4.0


def read_state(typed: str) -> State | None:
    if typed and fold(typed) not in STATES:
        raise Problem(words.NOT_A_STATE(typed=typed[:80]), words.USE_ONE_OF(known=", ".join(State)))
    return STATES.get(fold(typed))


def _patiently(caller: Caller, timeout: float) -> WaitResult:
    """A thread cannot be interrupted, so it asks now and then whether the client still wants the answer."""
    deadline, graced = time.monotonic() + timeout, False
    while True:
        left = max(0.0, deadline - time.monotonic())
        outcome = wait_for_work(caller.project, readable_files(caller.project), caller.actor, min(left, _STINT), None)
        # Work seen at the end of one stint has the next in which to be committed.
        if left <= _STINT or (outcome.result != "timeout" and (outcome.committed or graced)):
            return outcome
        graced = not outcome.committed
        from_thread.check_cancelled()


@tool(read_only=True)
def status(caller: Caller) -> Json:
    """Your role, the project's status, each role's STOP_NOW and work, and what waits for the PM."""
    you = {"you": [caller.files.spell(role) for role in caller.actor.roles]}
    warnings = {"warnings": caller.as_json(review_warnings.of_board(caller.project, caller.files))}
    unread = {"unread": caller.as_json(unread_findings(caller.files))}
    return you | project_status(caller.project, caller.files, caller.history) | warnings | unread


@tool(read_only=True)
def task_list(
    caller: Caller,
    status: StateName = "",
    owner: str = "",
    offset: Annotated[int, Field(ge=0)] = 0,
    limit: Annotated[int, Field(ge=1, le=1000)] = MOST_ROWS,
) -> Json:
    """The tasks in board order, all or those of one state or owner. `total` counts every match."""
    files, state = caller.files, read_state(status)
    owner = owner and require_role(files, owner)
    tasks = [t for t in files.board if (not state or t.state is state) and (not owner or t.is_owned_by(owner))]
    shown = tasks[offset : offset + limit]
    outcomes = Outcomes(caller.project, files).of_tasks(shown)
    rows = [task_row(files, task, outcomes.get(task.id)) for task in shown]
    unread = caller.as_json(unread_findings(files))
    return {"total": len(tasks), "tasks": rows} | ({"unread": unread} if unread else {})


@tool(read_only=True)
def task_show(caller: Caller, id: Id) -> Json:
    """One task in full: description, notes, submissions, and why it was rejected or blocked."""
    if not (task := caller.files.find(task_id(id.strip()))):
        raise NoSuchTask(caller.files, id)
    return task_details(caller.project, caller.files, task, caller.history)


@tool(read_only=True)
def log(caller: Caller, id: Id) -> Json:
    """A task's latest moves: who made each, when and why."""
    key = task_id(id.strip())
    moves = caller.history.by_task.get(key, [])
    if not moves and not caller.files.find(key):
        raise NoSuchTask(caller.files, id)
    return {"total": len(moves), "moves": [move.as_json() for move in moves[-MOST_ROWS:]]}


@tool(read_only=True)
def check(caller: Caller) -> Json:
    """Judge the files as they are on disk. Call it after editing the board or your card by hand."""
    findings = sorted(check_working(caller.project, caller.actor), key=lambda finding: not errors([finding]))
    return {"ok": not errors(findings), "total": len(findings), "findings": caller.as_json(findings[:MOST_ROWS])}


@tool(read_only=True)
def wait(caller: Caller, timeout: Annotated[float, Field(ge=0, le=3600, description="Seconds.")] = 50) -> Json:
    """Wait until you have work or must stop. `result` is work (take the first of `tasks`), stop (save your work and
    end your turn) or timeout (call again)."""
    files, actor = caller.files, caller.actor
    if not actor.roles:
        raise Problem(words.WHOSE_WORK(), words.SET_THE_ROLE())
    role = ", ".join(require_role(files, role) for role in actor.roles)
    outcome = _patiently(caller, timeout)
    tasks = [task_row(files, task) for task in outcome.tasks[:MOST_ROWS]]
    said = {"result": outcome.result, "role": role, "reason": outcome.reason}
    return said | {"tasks": tasks, "committed": outcome.committed}
