"""When a run is asked to leave, and when it is made to."""

from __future__ import annotations

from dataclasses import replace

from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.states import IN_PROGRESS, SUBMITTED
from mdproto.supervisor.policy.actions import Action, AskToLeave, Kill, Terminate, WarnOfTimeout
from mdproto.supervisor.policy.availability import status_words
from mdproto.supervisor.policy.events import Tick
from mdproto.supervisor.policy.state import Live, PolicyState
from mdproto.supervisor.policy.world import Now, World

KILL_AFTER = 4.0
LINGER = 10.0  # of silence after a final result. A CLI may still go on, when a background task reports
WARN_AT = 0.9
_SIGNALS = ("STOP_NOW", "PROJECT_STATUS")


def watch(state: PolicyState, run: Live, tick: Tick, now: Now) -> tuple[Live, list[Action], float]:
    """The run's next state, what to do to it, and when to look again on the awake clock."""
    if run.ending:
        if now.awake < run.kill_at:
            return run, [], run.kill_at
        return replace(run, kill_at=now.awake + 1), [Kill(run.id)], now.awake + 1
    limits, actions = state.world.limits_of(run.role), list[Action]()
    is_agent = run.traits.is_agent
    reason = _reason_to_leave(state.world, run)
    if reason and not run.leaving:
        excused = run.excused or reason.startswith(_SIGNALS)
        run = replace(run, leaving=reason, leave_by=now.awake + limits.stop_grace * is_agent, excused=excused)
        actions.append(AskToLeave(run.id, reason))
    elif not reason and run.leaving.startswith(_SIGNALS):
        run = replace(run, leaving="")

    deadlines = [(run.started + limits.timeout, "timed-out", f"it ran for longer than {limits.timeout:g} s")]
    if is_agent:
        silent_since = tick.heard.get(run.id, run.started)
        silence, ending = allowed_silence(limits.idle_timeout, answered=run.id in tick.answered)
        why = (
            "its CLI did not exit after its final result"
            if ending == "lingered"
            else f"it was silent for {silence:g} s"
        )
        deadlines += [(silent_since + silence, ending, why)]
    if run.leaving:
        deadlines += [(run.leave_by, "stopped", run.leaving)]
    if state.shutdown is not None:
        deadlines += [(0, "stopped", "the supervisor is stopping")]
    if run.id in tick.hopeless:
        deadlines += [(0, "hopeless", "its CLI is retrying what cannot succeed")]
    if run.id in tick.unleased:
        deadlines += [(0, "stopped", "its lease could not be renewed")]
    due, ending, why = min(deadlines)
    if now.awake >= due:
        run = replace(run, ending=ending, kill_at=now.awake + KILL_AFTER)
        return run, [*actions, Terminate(run.id, ending, why)], run.kill_at

    warn_at = run.started + limits.timeout * WARN_AT
    if is_agent and not run.warned:
        if now.awake < warn_at:
            return run, actions, min(due, warn_at)
        return replace(run, warned=True), [*actions, WarnOfTimeout(run.id)], due
    return run, actions, due


def allowed_silence(idle_timeout: float, *, answered: bool) -> tuple[float, str]:
    """How long an agent may print nothing, and the ending that it gets then."""
    return (min(LINGER, idle_timeout), "lingered") if answered else (idle_timeout, "timed-out")


def _reason_to_leave(world: World, run: Live) -> str:
    role = world.roles.get(run.role)
    is_agent = run.traits.is_agent
    if is_agent and role and role.stop_now:
        return f"STOP_NOW: {role.stop_now}"
    # A test costs no tokens, so a pause lets it finish.
    if world.status is ProjectStatus.DONE or (is_agent and world.status is not ProjectStatus.ACTIVE):
        return status_words(world)
    if run.traits.tests_branch:
        return ""
    tasks = [world.tasks[key] for key in run.tasks if key in world.tasks]
    if run.traits.gives_verdicts:
        return "" if any(task.state is SUBMITTED for task in tasks) else "its tasks no longer wait for review"
    if not tasks:
        return f"{run.tasks[0]} was closed or removed"
    if run.offered:
        return f"{tasks[0].id} now waits for its test, or for the PM's answer"
    if tasks[0].state is not IN_PROGRESS:
        return f"{tasks[0].id} is {tasks[0].state}"
    return f"{tasks[0].id} was reassigned" if is_agent and run.role not in tasks[0].owners else ""
