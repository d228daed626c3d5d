"""Whole nights and mornings, played through the policy with no I/O."""

import math
import random
from dataclasses import replace

import pytest

from mdproto.protocol.run_outcome import RunOutcome
from mdproto.protocol.stacks import task_of
from mdproto.protocol.start_facts import InStack
from mdproto.protocol.states import APPROVED, BLOCKED, IN_PROGRESS, READY, REJECTED, SUBMITTED
from mdproto.supervisor.policy import events
from mdproto.supervisor.policy.actions import Land, LandTogether, SendBack, Start, Terminate
from mdproto.supervisor.policy.progress import Evidence
from mdproto.supervisor.policy.state import Live, PolicyState
from mdproto.supervisor.policy.step import step
from mdproto.supervisor.policy.world import Limits, Now, RoleView, TargetView, TaskView, World

MAIN = "refs/heads/main"
LIMITS = Limits(start_after="submitted", landing="tested", slots=4, max_stack=99, max_rejections=99, max_runs=99)
NOW = Now(0, 0)


class Night:
    """Plays git, the agents and the tests. Code is a set of changes, and is red if it holds all of any `clashes`."""

    def __init__(self, tasks, clashes=(), seed=0):
        self.tasks, self.clashes, self.random = {task.id: task for task in tasks}, clashes, random.Random(seed)
        self.state, self.landed, self.started, self.sent_back = PolicyState(), [], [], []
        self.health, self.ended = "unknown", set()

    def feed(self, event):
        self.state, actions = step(self.state, event, NOW)
        return actions

    def look(self):
        target = TargetView(MAIN, "PM", " ".join(["code", *self.landed]), self.health, has_verify=True)
        world = World(dict(self.tasks), {"A": RoleView("A", LIMITS)}, LIMITS, targets={MAIN: target}, verifiers=())
        self.feed(events.Saw.between(self.state.world, world))

    def set(self, key, stack=None, **changes):
        task = self.tasks[key]
        self.tasks[key] = replace(task, stack=task.stack._replace(**stack or {}), **changes)

    def is_green(self, changes):
        return not any(set(clash) <= {*self.landed, *changes} for clash in self.clashes)

    def turn(self):
        """Whether anything happened."""
        self.look()
        acted = [self.carry_out(action) for action in self.feed(events.Tick())]
        if not any(acted) and self.state.live:
            self.end(self.random.choice(list(self.state.live.values())))
            return True
        return any(acted)

    def until_idle(self):
        assert not all(self.turn() for _ in range(5000)), "it never comes to rest"

    def carry_out(self, action):
        match action:
            case Start(kind, role, tasks, changes=changes, code=code):
                self.started.append(action)
                self.feed(
                    events.Started(Live(f"r{len(self.started)}", kind, role, tasks, 0, changes=changes, code=code))
                )
                if kind == "work":
                    assert all(self.tasks[task_of(change)].is_handed_in for change in changes)
                    on = {"on": tuple(map(task_of, changes)), "base": changes, "commit": ""}
                    self.set(tasks[0], on, state=IN_PROGRESS, has_branch=True)
            case Terminate(run):
                self.ended.add(run)
            case SendBack(key, onto=onto):
                self.sent_back.append(key)
                self.reject(key, onto)
            case LandTogether(changes):
                self.land(changes)
            case Land():
                pytest.fail("it went round the queue")
            case _:
                return False
        return True

    def land(self, changes):
        assert self.is_green(changes)
        for change in changes:
            task = self.tasks[task_of(change)]
            assert (task.state, task.change) == (APPROVED, change)
            assert {*task.stack.base} <= {*self.landed}, "it was built on code that has not landed"
            assert {*task.after} <= {*map(task_of, self.landed)}
            self.landed.append(change)
            self.set(task.id, {"landed": True}, has_branch=False)
        self.health = "green"

    def reject(self, key, onto=()):
        self.set(key, {"commit": "", "on": (*self.tasks[key].stack.on, *onto)}, state=REJECTED)

    def end(self, run):
        if run.id in self.ended:
            self.feed(events.Ended(run.id, RunOutcome("stopped"), Evidence(), False))
            return
        passed = run.kind == "work" or self.is_green(run.changes)
        if run.kind == "work" and self.tasks[run.tasks[0]].state is IN_PROGRESS:
            number = self.tasks[run.tasks[0]].submissions + 1
            self.set(run.tasks[0], {"commit": str(number)}, state=SUBMITTED, submissions=number)
        elif run.kind == "restack" and passed and self.tasks[run.tasks[0]].change == run.changes[-1]:
            self.set(run.tasks[0], {"base": run.changes[:-1], "on": tuple(map(task_of, run.changes[:-1]))})
        elif run.kind == "verify":
            self.health = "green" if passed else "red"
        self.look()
        self.feed(events.Ended(run.id, RunOutcome("finished" if passed else "failed"), Evidence(passed=passed), False))

    def having(self, *states):
        return [task.id for task in self.tasks.values() if task.state in states and not task.stack.landed]

    def approve_all(self):
        for key in self.having(SUBMITTED):
            self.set(key, state=APPROVED)

    def count(self, *kinds):
        return sum(start.kind in kinds for start in self.started)


def job(n, after=(), files=()):
    return TaskView(f"T{n}", READY, ("A",), tuple(files), tuple(f"T{m}" for m in after), stack=InStack(MAIN, "A"))


def graph(seed):
    """Dependencies in any order on the board, and files that overlap."""
    chance = random.Random(seed)
    numbers = range(chance.randint(3, 10))
    tasks = [
        job(n, chance.sample(range(n), min(n, chance.randint(0, 2))), chance.sample("abcdef", chance.randint(0, 2)))
        for n in numbers
    ]
    chance.shuffle(tasks)
    return tasks


@pytest.mark.parametrize("size", [1, 2, 3, 5, 9])
@pytest.mark.parametrize("chained", [False, True])
def test_one_culprit_is_found_within_the_bound_wherever_it_stands(size, chained):
    for culprit in range(size):
        night = Night([job(n, [n - 1] if chained and n else ()) for n in range(size)], [[f"T{culprit}@1"]])
        night.until_idle()
        night.approve_all()
        night.until_idle()
        assert night.sent_back == [f"T{culprit}"]
        assert len(night.landed) == (culprit if chained else size - 1)
        assert night.count("queue", "verify") <= 2 * math.log2(size) + 3


@pytest.mark.parametrize("seed", range(15))
def test_any_graph_is_submitted_in_one_night_and_lands_after_one_test(seed):
    night = Night(graph(seed), seed=seed)
    night.until_idle()
    assert night.having(SUBMITTED) == list(night.tasks)
    night.approve_all()
    night.until_idle()
    assert (len(night.landed), night.count("work"), night.count("queue")) == (len(night.tasks), len(night.tasks), 1)


@pytest.mark.parametrize("seed", range(60))
def test_whatever_the_pm_does_and_whenever_all_lands_in_the_end_and_nothing_red_or_unapproved(seed):
    tasks, chance = graph(seed), random.Random(seed)
    clashes = [[f"{task.id}@{chance.randint(1, 2)}" for task in chance.sample(tasks, 2)] for _ in range(3)]
    night = Night(tasks, clashes, seed)
    for _ in range(40):
        night.turn()
        move = chance.choice(["approve", "approve", "reject", "block", "unblock", "", "", ""])
        if key := chance.choice(night.having(BLOCKED if move == "unblock" else SUBMITTED) or [""]):
            if move == "reject":
                night.reject(key)
            elif move:
                night.set(key, state={"approve": APPROVED, "block": BLOCKED, "unblock": SUBMITTED}[move])
    for key in night.having(BLOCKED):
        night.set(key, state=SUBMITTED)
    for _ in range(10):
        night.until_idle()
        night.approve_all()
    assert sorted(map(task_of, night.landed)) == sorted(night.tasks)
