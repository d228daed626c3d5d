"""A way to land that takes several steps, under the real loop and under the policy alone."""

from dataclasses import replace

import pytest

from mdproto.project.project import Project
from mdproto.protocol.states import APPROVED, BLOCKED, READY
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.landing.direct import Direct
from mdproto.supervisor.landing.lander import InProgress
from mdproto.supervisor.loop import Supervisor
from mdproto.supervisor.mode import local
from mdproto.supervisor.policy import events
from mdproto.supervisor.policy.actions import Block, Exit, Land, Say, Sleep, Start
from mdproto.supervisor.policy.planner import plan
from mdproto.supervisor.policy.state import Memory, PolicyState
from mdproto.supervisor.policy.step import step
from mdproto.supervisor.policy.world import Now, Options, RoleView, TaskView, World
from mdproto.supervisor.records.journal import Journal
from tests.supervisor.team import WORK, kinds
from tests.support import task


class Scripted:
    """Gives its answers in turn, and then lands."""

    def __init__(self, *answers):
        self.answers, self.withdrawn = list(answers), []

    def __call__(self, checkout, branches):
        self.direct = Direct(checkout.project, branches)
        return self

    def advance(self, work):
        return self.answers.pop(0) if self.answers else self.direct.advance(work)

    def withdraw(self, key):
        self.withdrawn.append(key)


def supervise(team, lander):
    checkout, said = Checkout(Project.at(team.root)), []
    journal = Journal(checkout.project)
    journal.listeners.append(said.append)
    mode = local(checkout, journal)._replace(choose_lander=lander)
    assert Supervisor(checkout, journal, Options(until_idle=True), mode).run() == 0
    return said


def test_a_landing_in_several_steps_survives_a_restart_and_holds_its_dependant(team):
    team.agent(WORK)
    team.plan(task("T1"), task("T2", "待领取", "Claude1", "- 依赖: T1"), task("T3"))
    team.supervise()
    team.mdproto("task", "approve", "T1")
    team.mdproto("task", "cancel", "T3", "--reason", "not needed")

    lander = Scripted(InProgress("a person has to merge it", 60, needs_pm=True))
    said = supervise(team, lander)
    assert [(e["message"], e["needs_pm"]) for e in kinds(said, "landing", "landed", "started")] == [
        ("T1 is landing: a person has to merge it", True)
    ]
    assert lander.withdrawn == ["T3"]
    assert team.json("task", "show", "T1")["outcome"] is None

    said = supervise(team, Scripted(*(InProgress(reason, 0.05) for reason in ("queued", "queued", "testing"))))
    told = kinds(said, "landing", "landed", "started")
    assert [e["message"].split(" as ")[0] for e in told] == [
        "T1 is landing: queued",
        "T1 is landing: testing",
        "T1 landed on main",
        "Claude1 on T2 started",
    ]
    assert not any(e["needs_pm"] for e in told)
    assert team.json("task", "show", "T1")["outcome"] == "landed"


def at(seconds):
    return Now(1000 + seconds, seconds)


def landing(*others, **changes):
    """T1 has taken its first step, and the next is due at 10. T2 depends on it."""
    tasks = TaskView("T1", APPROVED, ("A",), has_branch=True), TaskView("T2", READY, ("A",), after=("T1",)), *others
    world = World({each.id: each for each in tasks}, {"A": RoleView("A")})
    state = PolicyState(Options(until_idle=True), world, **changes)
    return step(state, events.StillLanding("T1", "queued", 10), at(0))[0]


def decided(state, seconds):
    return [action for action in step(state, events.Tick(), at(seconds))[1] if not isinstance(action, Say)]


def test_it_is_asked_again_when_it_is_due_and_nothing_treats_it_as_landed():
    state = landing(memory=Memory(unverified=True))
    assert decided(state, 4) == [Sleep(6)]
    assert decided(state, 10) == [Land("T1"), Sleep(0)]
    assert not landing().memory.unverified
    waiting = {key: reason.message.words("en") for key, reason in plan(state, at(4)).waiting.items()}
    assert waiting == {"T1": "is landing: queued", "T2": "waits for T1, which has not landed yet"}


def test_a_step_that_is_always_due_keeps_nothing_from_starting():
    state = landing(TaskView("T3", READY, ("A",)))
    assert decided(state, 10) == [Start("work", "A", ("T3",)), Land("T1"), Sleep(0)]


def test_a_failure_blocks_the_task_before_the_next_step_is_due():
    state = step(landing(), events.CouldNotLand("T1", "it conflicts"), at(1))[0]
    assert [type(action) for action in decided(state, 1)] == [Block, Sleep]


@pytest.mark.parametrize("change", [{"state": BLOCKED}, {"has_branch": False, "stuck": "reverted"}])
def test_it_is_forgotten_once_the_task_is_no_longer_to_land(change):
    state = landing()
    world = replace(state.world, tasks={"T1": replace(state.world.tasks["T1"], **change)})
    state, actions = step(step(state, events.Saw(world), at(1))[0], events.Tick(), at(1))
    assert (state.landing, actions[-1]) == ({}, Exit(0))


def test_a_held_checkout_does_not_spin_on_a_step_that_is_due():
    state = landing()
    state = replace(state, options=Options(), world=replace(state.world, hold="a rebase is under way"))
    assert decided(state, 20) == [Sleep(None)]
