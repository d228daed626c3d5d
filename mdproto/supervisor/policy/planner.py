"""Which tasks start now, and why each other one waits. The supervisor and its dry run share it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from mdproto.protocol.overlap import Claims
from mdproto.protocol.states import ACCEPTED, BLOCKED, DRAFT, IN_PROGRESS, READY, STARTABLE, SUBMITTED, WORKABLE
from mdproto.protocol.vocabulary import PM
from mdproto.supervisor.policy import dependencies as graph
from mdproto.supervisor.policy.actions import Start
from mdproto.supervisor.policy.availability import Wait, project_wait, role_wait, task_wait
from mdproto.supervisor.policy.state import PolicyState
from mdproto.supervisor.policy.world import Now, TaskView

_NOT_WORKABLE: dict[str | None, str] = {
    None: "its status cannot be read",
    DRAFT: "is a draft",
    SUBMITTED: "waits for review",
    BLOCKED: "is blocked",
    **dict.fromkeys(ACCEPTED, "waits to land"),
}


@dataclass
class Schedule:
    layers: list[list[str]]
    start: list[Start] = field(default_factory=list)
    waiting: dict[str, Wait] = field(default_factory=dict)


def plan(state: PolicyState, now: Now) -> Schedule:
    return _Planner(state, now).plan()


class _Planner:
    def __init__(self, state: PolicyState, now: Now) -> None:
        self.state, self.world, self.now = state, state.world, now
        self.result = Schedule(graph.layers(self.world))
        self.dependencies = graph.waits(self.world, self.result.layers)
        self.roles = {name: role_wait(state, name, now) for name in self.world.roles}
        self.taken = {task for run in state.live.values() for task in run.tasks}
        self.started = set(state.started)
        self.busy = Counter(run.role for run in state.live.values() if not run.exited)
        self.running: dict[str, TaskView] = {}
        self.in_use, self.holders = Claims(), Claims()
        for task in self.world.tasks.values():
            # One that waits for its dependencies lets go of its files, or it might hold them up for ever.
            if task.holds_files and (task.id not in self.dependencies or task.state in (IN_PROGRESS, SUBMITTED)):
                self.holders.add(task.id, task.files)
        for run in state.live.values():
            if run.traits.holds_files and not run.exited and run.tasks[0] in self.world.tasks:
                self._occupy(self.world.tasks[run.tasks[0]])

    def plan(self) -> Schedule:
        tasks = [task for task in self.world.tasks.values() if not task.is_finished]
        for task in tasks:
            if task.stuck:
                self.result.waiting[task.id] = Wait(f"{task.id}: {task.stuck}", event="held")
            elif task.state not in WORKABLE:
                self.result.waiting[task.id] = Wait(_NOT_WORKABLE[task.state])
        workable = [task for task in tasks if task.state in WORKABLE]
        # The sort is stable, so board order decides last.
        for task in sorted(workable, key=lambda task: (WORKABLE.index(task.state or READY), task.priority)):
            if wait := self._held(task) or self._start(task):
                self.result.waiting[task.id] = wait
        self._review([task for task in tasks if task.state is SUBMITTED and self._is_for_the_reviewer(task)])
        return self.result

    def _held(self, task: TaskView) -> Wait | None:
        if task.id in self.taken:
            return Wait("is running")
        if not self.state.options.includes(task.id):
            return Wait("is left out by --only")
        if task.held:
            return Wait(task.held)
        if task.state in STARTABLE and task.id in self.dependencies:
            reason, needs_pm = self.dependencies[task.id]
            return Wait(reason, event="held" * needs_pm, of_task=True)
        if task.state in STARTABLE and task.needs_plan:
            return Wait("needs a plan that the PM has accepted", event="held", of_task=True)
        counters = self.state.memory.of(task)
        if counters.block and not counters.offer:
            return Wait("is about to be blocked")
        if task.id in self.state.deferred:
            return Wait(self.state.deferred[task.id][1])
        return project_wait(self.state)

    def _start(self, task: TaskView) -> Wait | None:
        counters = self.state.memory.of(task)
        waits = []
        for role in task.owners:
            if counters.offer:
                start, wait = Start("test", role, (task.id,), (counters.offer,)), None
            else:
                start = Start("work", role, (task.id,), counters.unread)
                wait = self._role(role) or task_wait(task, counters, self.world.limits_of(role), self.now)
                wait = wait or self._room(role) or self._quota(task) or self._rival(task)
            if not wait:
                self._add(start)
                self._occupy(task)
                return None
            waits.append(wait)
        return max(waits, key=lambda wait: bool(wait.until), default=Wait("has no owner", event="held", of_task=True))

    def _role(self, role: str) -> Wait | None:
        return self.roles[role] if role in self.roles else role_wait(self.state, role, self.now)

    def _room(self, role: str) -> Wait | None:
        if self.busy[role] >= self.world.limits_of(role).slots:
            return Wait(f"{role} has no free slot")
        return Wait("max_parallel is reached") if self.busy.total() >= self.world.limits.max_parallel else None

    def _quota(self, task: TaskView) -> Wait | None:
        most = self.state.options.max_tasks
        full = most is not None and task.id not in self.started and len(self.started) >= most
        return Wait("--max-tasks is reached") if full else None

    def _rival(self, task: TaskView) -> Wait | None:
        mode = self.world.limits.parallel
        for other in self.running.values():
            if mode == "off":
                return Wait(f"{other.id} runs, and `parallel` is off")
            if mode == "declared" and not (task.files and other.files):
                return Wait(f"{other.id} runs, and a task that names no files runs alone")
        # Two tasks that both have started take turns, or neither could finish.
        rival = next((self.in_use if task.holds_files else self.holders).rivals(task.files), None)
        if rival and (state := self.world.tasks[rival].state) in (BLOCKED, DRAFT):
            return Wait(f"waits for the files of {rival}, which {_NOT_WORKABLE[state]}", event="held", of_task=True)
        return Wait(f"its files overlap those of {rival}") if rival else None

    def _occupy(self, task: TaskView) -> None:
        self.running[task.id] = task
        self.in_use.add(task.id, task.files)
        self.holders.add(task.id, task.files)
        self.started.add(task.id)

    def _add(self, start: Start) -> None:
        self.result.start.append(start)
        self.busy[start.role] += 1

    def _is_for_the_reviewer(self, task: TaskView) -> bool:
        reviewer = self.world.roles.get(PM)
        if not reviewer or not reviewer.has_runner or self._held(task):
            return False
        counters, limits = self.state.memory.of(task), reviewer.limits
        handed_over = ""
        if PM in task.owners or task.by_the_pm:
            handed_over = "it is the reviewer's own work"
        elif task.rejections >= limits.max_rejections:
            handed_over = f"it was rejected {task.rejections} times"
        elif counters.reviewed == task.submissions and counters.failed_reviews >= limits.failure_limit:
            handed_over = f"{counters.failed_reviews} reviews gave no verdict"
        wait = Wait(f"{task.id} waits for a person's review: {handed_over}", event="handover") if handed_over else None
        if wait := wait or self._role(PM) or task_wait(task, counters, limits, self.now):
            self.result.waiting[task.id] = wait
        return not wait

    def _review(self, submitted: list[TaskView]) -> None:
        batches: list[tuple[str, ...]] = [(task.id,) for task in submitted]
        if submitted and self.world.roles[PM].limits.review == "layer":
            # A layer is complete when none of its work runs, or will run without a person.
            finishing = self.world.work_elsewhere or any(
                not run.traits.gives_verdicts for run in self.state.live.values()
            )
            more_to_come = self.running or finishing or any(wait.until for wait in self.result.waiting.values())
            batches = [] if more_to_come else [tuple(task.id for task in submitted)]
        for batch in batches:
            if self._room(PM):
                return
            self._add(Start("review", PM, batch))
            for task in batch:
                del self.result.waiting[task]
