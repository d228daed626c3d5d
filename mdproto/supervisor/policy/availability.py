"""Whether a role, or a task, may be given another run."""

from __future__ import annotations

from typing import NamedTuple

from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.states import SUBMITTED
from mdproto.supervisor.policy.state import Counters, PolicyState, Spent
from mdproto.supervisor.policy.world import Limits, Now, RoleView, TaskView, World


class Wait(NamedTuple):
    reason: str
    until: float = 0  # set if it ends by itself
    event: str = ""  # set if the PM should hear of it
    of_task: bool = False  # the reason does not name its task


def project_wait(state: PolicyState) -> Wait | None:
    if state.shutdown is not None:
        return Wait("the supervisor is stopping")
    if state.world.status is not ProjectStatus.ACTIVE:
        return Wait(status_words(state.world))
    return Wait(state.world.hold) if state.world.hold else None


def status_words(world: World) -> str:
    if world.status is ProjectStatus.UNKNOWN:
        return "PROJECT_STATUS is not ACTIVE, PAUSED or DONE"
    return f"PROJECT_STATUS is {world.status}"


def role_wait(state: PolicyState, name: str, now: Now) -> Wait | None:
    role = state.world.roles.get(name)
    if role is None or not role.has_runner:
        return Wait(f"{name} has no runner", event="no-runner" if state.options.serves(name) else "")
    if not state.options.serves(name):
        return Wait(f"{name} is left out by --role")
    if role.stop_now:
        return Wait(f"{name} has STOP_NOW: {role.stop_now}")
    if role.problem:
        return Wait(f"{name} cannot be launched: {role.problem}", event="cannot-launch")
    return _resting(state, role, now) or _daily_budget(state, role, now)


def _resting(state: PolicyState, role: RoleView, now: Now) -> Wait | None:
    rest = state.memory.resting.get(role.name)
    if rest and rest.fatal_task:
        task = state.world.tasks.get(rest.fatal_task)
        remedy = "is reviewed by a person" if task and task.state is SUBMITTED else "is unblocked"
        reason = f"{role.name} rests until {rest.fatal_task} {remedy} or its settings change: {rest.reason}"
        return Wait(reason, event="cannot-launch")
    return Wait(f"{role.name} waits out a usage limit", rest.until) if rest and rest.until > now.wall else None


def _daily_budget(state: PolicyState, role: RoleView, now: Now) -> Wait | None:
    today = state.memory.spent_today if state.memory.day == now.day else {}
    project, own = state.world.limits, role.limits
    if over := _over(sum(today.values(), Spent()), project.daily_budget, project.daily_token_budget):
        return Wait(f"the daily budget of {over} is spent", event="budget")
    if over := _over(today.get(role.name, Spent()), own.daily_budget, own.daily_token_budget):
        return Wait(f"{role.name}'s daily budget of {over} is spent", event="budget")
    return None


def task_wait(task: TaskView, counters: Counters, limits: Limits, now: Now) -> Wait | None:
    if over := _over(counters.spent, limits.task_budget, limits.task_token_budget):
        return Wait(f"{task.id}'s budget of {over} is spent: raise it, or block and unblock the task", event="budget")
    if counters.retry_at > now.wall:
        return Wait("backs off after a run without progress", counters.retry_at)
    return None


def _over(spent: Spent, dollars: float | None, tokens: int | None) -> str:
    if dollars is not None and spent.cost >= dollars:
        return f"${dollars:g}"
    return f"{tokens:,} tokens" if tokens is not None and spent.tokens >= tokens else ""
