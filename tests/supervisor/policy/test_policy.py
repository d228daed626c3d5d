"""Event histories replayed through the policy, with a fake clock and no I/O."""

from dataclasses import replace

import pytest

from mdproto.project.settings import Settings
from mdproto.protocol.run_outcome import RunOutcome
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.states import APPROVED, BLOCKED, DONE, DRAFT, IN_PROGRESS, READY, REJECTED, SUBMITTED
from mdproto.supervisor.policy import events
from mdproto.supervisor.policy.actions import (
    AskToLeave,
    Block,
    Exit,
    Kill,
    Land,
    Retire,
    Say,
    Sleep,
    Start,
    Terminate,
    WarnOfTimeout,
)
from mdproto.supervisor.policy.planner import plan
from mdproto.supervisor.policy.progress import Evidence
from mdproto.supervisor.policy.state import Live, PolicyState
from mdproto.supervisor.policy.step import step
from mdproto.supervisor.policy.world import Limits, Now, Options, RoleView, TaskView, World


def view(key, state=READY, owner="A", **more):
    return TaskView(key, state, (owner,), **more)


class Story:
    """Plays the loop's part: a Start claims its task and makes a run, named after the task."""

    def __init__(self, *tasks, roles="AB", options=None, **limits):
        limits = Limits(**limits)
        names = roles if isinstance(roles, list) else list(roles)
        self.state, self.now, self.runs = PolicyState(options or Options()), Now(1000, 0, "monday"), 0
        self.see(World({t.id: t for t in tasks}, {name: RoleView(name, limits) for name in names}, limits))

    def feed(self, event):
        before = repr(self.state)
        old, (self.state, actions) = self.state, step(self.state, event, self.now)
        assert repr(old) == before, "the policy changed its input"
        return actions

    def see(self, world=None, **changes):
        self.feed(events.Saw.between(self.state.world, world or replace(self.state.world, **changes)))

    def task(self, key, **changes):
        self.see(tasks=self.state.world.tasks | {key: replace(self.state.world.tasks[key], **changes)})

    def role(self, name, **changes):
        self.see(roles=self.state.world.roles | {name: replace(self.state.world.roles[name], **changes)})

    def tick(self, after=0, **tick):
        self.now = replace(self.now, wall=self.now.wall + after, awake=self.now.awake + after)
        actions = self.feed(events.Tick(**tick))
        for start in (action for action in actions if isinstance(action, Start)):
            self.runs += 1
            self.feed(events.Started(Live(f"r{self.runs}", start.kind, start.role, start.tasks, self.now.awake)))
            if start.kind == "work":
                self.task(start.tasks[0], state=IN_PROGRESS, has_branch=True)
        return actions

    def starts(self, after=0):
        return [task for action in self.tick(after) if isinstance(action, Start) for task in action.tasks]

    def end(self, task, kind="finished", *, progress=False, offered=False, seen=None, **outcome):
        run = next(run for run in self.state.live.values() if task in run.tasks)
        return self.feed(events.Ended(run.id, RunOutcome(kind, **outcome), seen or Evidence(passed=progress), offered))

    def waiting(self):
        return {task: str(wait.message) for task, wait in plan(self.state, self.now).waiting.items()}


def kinds(actions):
    return [type(action) for action in actions if not isinstance(action, Sleep)]


def test_with_nothing_to_do_it_sleeps_until_something_happens():
    assert Story(view("T1", DRAFT), view("T2", SUBMITTED)).tick() == [Sleep(None)]


def test_work_in_progress_goes_first_then_rejected_then_priority_then_board_order():
    tasks = view("T1"), view("T2"), view("T3", priority=0), view("T4", REJECTED), view("T5", IN_PROGRESS)
    assert Story(*tasks, slots=5).starts() == ["T5", "T4", "T3", "T1", "T2"]


def test_slots_and_max_parallel_limit_the_runs():
    tasks = [view(f"T{n}", owner=owner) for n, owner in enumerate("AAABB")]
    assert Story(*tasks).starts() == ["T0", "T3"]
    assert Story(*tasks, slots=2, max_parallel=3).starts() == ["T0", "T1", "T3"]


def test_progress_is_relayed_at_once_and_no_progress_backs_off_doubling_to_300():
    story = Story(view("T1"), failure_limit=99, max_runs=99)
    story.tick()
    story.end("T1", progress=True)
    assert story.starts() == ["T1"]
    for wait in (5, 10, 20, 40, 80, 160, 300, 300):
        story.end("T1")
        assert story.tick() == [Sleep(wait)]
        assert story.starts(wait) == ["T1"]


@pytest.mark.parametrize(("progress", "runs"), [(False, 3), (True, 20)])
def test_failure_limit_and_max_runs_block_with_the_last_error_and_unblocking_resets_them(progress, runs):
    story = Story(view("T1"))
    for unblocked in ("c1", "c2"):
        for _ in range(runs):
            assert story.starts(300) == ["T1"]
            story.end("T1", "failed", progress=progress, detail="boom")
        block = story.tick()[0]
        assert (type(block), "boom" in str(block.reason)) == (Block, True)
        story.task("T1", state=BLOCKED)
        assert story.tick() == [Sleep(None)]
        story.task("T1", state=READY, unblocked=unblocked)


def test_a_run_that_ends_twice_across_a_crash_is_counted_once():
    story = Story(view("T1"))
    story.tick()
    run = story.state.live["r1"]
    story.end("T1", cost=2)
    memory = story.state.memory
    story.feed(events.Started(run))
    story.end("T1", cost=2)
    assert story.state.memory == memory


def test_a_usage_limit_rests_the_role_until_its_reset():
    story = Story(view("T1"), view("T2"), view("T3", owner="B"), failure_limit=1, options=Options(until_idle=True))
    story.tick()
    story.end("T1", "usage-limit", reset_at=8200)
    story.task("T3", state=SUBMITTED)
    story.end("T3")
    assert story.tick() == [Sleep(7200)]
    assert story.starts(7200) == ["T1"]


def test_two_runs_that_meet_one_fatal_fault_block_one_task_until_the_settings_change():
    story = Story(view("T1"), view("T2"), view("T3"), slots=2)
    story.tick()
    story.end("T1", "fatal", detail="bad key")
    story.end("T2", "fatal", detail="bad key")
    assert [action.task for action in story.tick() if isinstance(action, Block)] == ["T1"]
    story.task("T1", state=BLOCKED)
    assert kinds(story.tick()) == [Say]
    assert kinds(story.tick(9999)) == []
    story.role("A", settings="mended")
    assert story.starts() == ["T2", "T3"]


@pytest.mark.parametrize(
    "change",
    [
        lambda story: story.role("A", stop_now="sleep"),
        lambda story: story.see(status=ProjectStatus.PAUSED),
        lambda story: story.task("T1", state=BLOCKED),
        lambda story: story.task("T1", state=SUBMITTED),
        lambda story: story.task("T1", owners=("B",)),
        lambda story: story.see(tasks={}),
    ],
)
def test_a_run_that_is_due_to_leave_gets_its_grace_then_sigterm_then_sigkill(change):
    story = Story(view("T1"))
    story.tick()
    change(story)
    assert AskToLeave in kinds(story.tick())
    assert kinds(story.tick(59.5)) == []
    assert kinds(story.tick(0.5)) == [Terminate]
    assert kinds(story.tick(4)) == [Kill]


def test_a_signal_cleared_within_the_grace_lets_the_run_go_on():
    story = Story(view("T1"))
    story.tick()
    story.role("A", stop_now="sleep")
    story.tick()
    story.role("A", stop_now=None)
    assert kinds(story.tick(100)) == []


def test_a_run_is_warned_once_at_90_percent_and_the_machines_sleep_does_not_count():
    story = Story(view("T1"))
    story.tick()
    story.now = replace(story.now, wall=story.now.wall + 8 * 3600)
    assert story.tick() == [Sleep(900)]
    assert kinds(story.tick(3240, heard={"r1": 3200})) == [WarnOfTimeout]
    assert kinds(story.tick(1, heard={"r1": 3200})) == []
    assert story.tick(359, heard={"r1": 3599})[0].ending == "timed-out"


def test_done_lands_what_was_approved_waits_for_the_runs_and_exits_0():
    story = Story(view("T1"), view("T2", SUBMITTED, has_branch=True))
    story.tick()
    story.task("T2", state=APPROVED)
    story.see(status=ProjectStatus.DONE)
    assert Land("T2") in story.tick()
    story.task("T2", has_branch=False)
    assert Exit not in kinds(story.tick())
    story.end("T1", "stopped")
    assert story.tick() == [Exit(0)]


@pytest.mark.parametrize("budget", [{"task_budget": 1}, {"task_token_budget": 500}])
def test_a_tasks_budget_stops_that_task_and_says_so_once(budget):
    story = Story(view("T1"), view("T2"), **budget)
    story.tick()
    story.end("T1", progress=True, cost=1.5, tokens=600)
    assert kinds(story.tick()) == [Say, Start]
    assert kinds(story.tick()) == []


def test_the_daily_budget_stops_every_role_until_the_next_day():
    story = Story(view("T1"), view("T2", DRAFT, "B"), daily_budget=1)
    story.tick()
    story.end("T1", progress=True, cost=1)
    story.task("T2", state=READY)
    assert kinds(story.tick()) == [Say]
    story.now = replace(story.now, day="tuesday")
    assert story.starts() == ["T1", "T2"]


def test_a_landing_that_has_to_wait_is_said_once_and_does_not_keep_until_idle_alive():
    story = Story(view("T1", APPROVED, has_branch=True), options=Options(until_idle=True))
    for said in ([Say], []):
        assert Land("T1") in story.tick(2)
        story.feed(events.Deferred("T1", "uncommitted work"))
        assert kinds(story.tick()) == [*said, Exit]


def test_an_abandoned_task_is_retired_and_a_hold_stops_everything():
    story = Story(view("T1", DONE, has_branch=True, abandoned=True), view("T2"))
    story.see(hold="a merge is under way")
    assert kinds(story.tick()) == [Say]
    story.see(hold="")
    assert story.tick()[0] == Retire("T1")


def test_a_dependency_holds_until_it_has_landed_and_a_dead_end_is_named_downstream():
    story = Story(view("T1", APPROVED, has_branch=True), view("T2", after=("T1",)), view("T3", after=("T2",)))
    assert "has not landed" in story.waiting()["T2"]
    for changes, words in [({"state": BLOCKED}, "blocked"), ({"state": DONE, "abandoned": True}, "abandoned")]:
        story.task("T1", **changes)
        assert all(part in story.waiting()["T3"] for part in ("T1", words))
    story.task("T1", abandoned=False, has_branch=False)
    assert story.starts() == ["T2"]


def test_a_cycle_holds_its_members_and_nothing_else():
    story = Story(view("T1", after=("T2",)), view("T2", after=("T1",)), view("T3"))
    assert "cycle" in story.waiting()["T1"]
    assert story.starts() == ["T3"]


def test_a_started_task_holds_its_files_until_it_lands():
    story = Story(view("T1", files=("src/**",)), view("T2", owner="B", files=("src/a/*.py",)))
    assert story.starts() == ["T1"]
    story.task("T1", state=SUBMITTED)
    story.end("T1")
    for state in (SUBMITTED, BLOCKED, APPROVED):
        story.task("T1", state=state)
        reason = "the files of T1, which is blocked" if state is BLOCKED else "overlap those of T1"
        assert reason in story.waiting()["T2"]
    story.task("T1", has_branch=False)
    assert story.starts() == ["T2"]


@pytest.mark.parametrize(("mode", "started"), [("roles", 3), ("declared", 2), ("off", 1)])
def test_parallel_says_what_may_run_side_by_side(mode, started):
    tasks = view("T1", files=("a/**",)), view("T2", files=("b/**",)), view("T3")
    assert len(Story(*tasks, slots=3, parallel=mode).starts()) == started


def test_max_tasks_counts_tasks_and_not_their_relays():
    story = Story(view("T1"), view("T2", owner="B"), options=Options(max_tasks=1))
    assert story.starts() == ["T1"]
    story.end("T1", progress=True)
    assert story.starts() == ["T1"]


def test_a_submission_is_tested_even_if_its_run_was_the_last_allowed():
    story = Story(view("T1"), max_runs=1)
    story.tick()
    story.end("T1", offered=True)
    assert story.tick()[0] == Start("test", "A", ("T1",), ("r1",))
    story.end("T1", "failed", detail="2 tests failed")
    assert "2 tests failed" in str(story.tick()[0].reason)


def test_nothing_is_reviewed_without_a_pm_card_and_a_reviewer_never_takes_its_own_work():
    tasks = view("T1", SUBMITTED, "PM"), view("T2", SUBMITTED)
    assert Story(*tasks).starts() == []
    assert Story(*tasks, roles=["A", "PM"], slots=2).starts() == ["T2"]


@pytest.mark.parametrize("ends_first", [True, False])
def test_a_submission_that_waits_for_its_test_lapses_when_the_pm_moves_the_task(ends_first):
    story = Story(view("T1"))
    story.tick()
    steps = [lambda: story.end("T1", offered=True), lambda: story.task("T1", state=READY)]
    for happen in steps if ends_first else reversed(steps):
        happen()
    assert story.tick(5)[0].kind == "work"


def test_a_fatal_fault_after_a_submission_neither_blocks_it_nor_rests_the_role():
    story = Story(view("T1"), view("T2"))
    story.tick()
    story.end("T1", "fatal", offered=True)
    story.tick()
    story.task("T1", state=SUBMITTED)
    story.end("T1", progress=True)
    assert story.starts() == ["T2"]
    story.task("T1", state=APPROVED)
    assert Land("T1") in story.tick()


def test_a_reviewer_that_cannot_log_in_rests_until_a_person_reviews_that_task():
    story = Story(view("T1", SUBMITTED), view("T2", SUBMITTED), roles=["A", "PM"])
    story.tick()
    story.end("T1", "fatal")
    assert "T1 is reviewed by a person" in str(story.tick()[0].message)
    story.task("T1", state=APPROVED)
    assert story.starts() == ["T2"]


@pytest.mark.parametrize("state", [READY, REJECTED])
def test_a_started_task_that_waits_for_a_chain_of_dependencies_lets_go_of_its_files(state):
    parent = view("T1", state, files=("src/**",), after=("T3",), has_branch=True)
    assert Story(parent, view("T2", files=("src/a.py",)), view("T3", after=("T2",)), slots=3).starts() == ["T2"]


def test_the_pm_is_told_once_of_tasks_that_only_the_pm_can_free():
    story = Story(view("T1", needs_plan=True), view("T2", after=("T3",)), view("T3", DONE, abandoned=True))
    assert [str(say.message) for say in story.tick()[:-1]] == [
        "T1 needs a plan that the PM has accepted",
        "T2 waits for T3, which was abandoned",
    ]
    assert kinds(story.tick()) == []


def test_a_failed_tests_output_reaches_the_first_run_after_a_long_usage_limit():
    story = Story(view("T1"))
    story.tick()
    story.end("T1", progress=True, offered=True)
    story.tick()
    story.end("T1", "failed")
    for _ in range(8):
        assert "r2" in story.tick(300)[0].earlier
        story.end("T1", "usage-limit")


def test_a_layers_review_waits_for_work_on_another_machine():
    story = Story(view("T1", SUBMITTED), view("T2", SUBMITTED), roles=["A", "PM"], review="layer")
    story.see(work_elsewhere=True)
    assert story.starts() == []
    story.see(work_elsewhere=False)
    assert story.starts() == ["T1", "T2"]


def test_the_default_limits_are_the_default_settings():
    assert Limits.of(Settings()) == Limits()
