"""Each reason to wait, from facts alone."""

from dataclasses import replace

import pytest

from mdproto.protocol.readiness import rival, start_order, who_starts, why_not
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.start_facts import Budget, EarlierRuns, RoleFacts, Running, Spent, StartFacts, TaskFacts
from mdproto.protocol.states import APPROVED, BLOCKED, DONE, DRAFT, IN_PROGRESS, READY, REJECTED
from mdproto.wording import waits

T1 = TaskFacts("T1", READY, ("A",), ("src/**",))
OTHERS = [
    TaskFacts("WORKING", IN_PROGRESS, files=("a/**",)),
    TaskFacts("BLOCKED", BLOCKED, files=("b/**",), has_branch=True),
    TaskFacts("BEHIND", READY, after=("BLOCKED",)),
    TaskFacts("LANDING", APPROVED, has_branch=True),
    TaskFacts("REVERTED", DONE, stuck="reverted"),
    TaskFacts("CANCELLED", DONE, abandoned=True),
    TaskFacts("LANDED", DONE, files=("src/**",)),
]


def ask(changes, **facts):
    task = replace(T1, **changes)
    return why_not(task, StartFacts({each.id: each for each in (task, *OTHERS)}, **facts))


def role(**facts):
    return {"roles": {"A": RoleFacts("A", **facts)}}


def running(mode, **files):
    found = Running(mode)
    for task, patterns in files.items():
        found.add(task, patterns)
    return found


@pytest.mark.parametrize(
    ("changes", "facts", "kind", "needs_pm"),
    [
        ({"state": DRAFT}, {}, "state.draft", False),
        ({"state": DONE, "stuck": "reverted"}, {}, "not-landed", True),
        ({"held": waits.LEASED(machine="m")}, {}, "lease", False),
        ({"after": ("WORKING",)}, {}, "dependency.unfinished", False),
        ({"after": ("LANDING",)}, {}, "dependency.unlanded", False),
        ({"after": ("WORKING", "BLOCKED")}, {}, "dependency.blocked", True),
        ({"after": ("WORKING", "BEHIND")}, {}, "dependency.behind-blocked", False),
        ({"after": ("REVERTED",)}, {}, "dependency.stuck", True),
        ({"after": ("CANCELLED",)}, {}, "dependency.abandoned", True),
        ({"after": ("T9",)}, {}, "dependency.missing", True),
        ({"after": ("T1",)}, {}, "dependency.cycle", True),
        ({"needs_plan": True}, {}, "plan", True),
        ({"owners": ()}, {}, "no-owner", True),
        ({"state": IN_PROGRESS, "question": "why?"}, {}, "question", True),
        ({"files": ("a/x",)}, {}, "files", False),
        ({"files": ("b/x",)}, {}, "files.blocked", True),
        ({}, {"taken": {"T1"}}, "running", False),
        ({}, {"only": ("T2",)}, "option.only", False),
        ({}, {"max_tasks": 0}, "option.max-tasks", False),
        ({}, role(left_out=True), "option.role", False),
        ({}, {"put_off": {"T1": "a lock"}}, "put-off", False),
        ({}, {"hold": "a merge"}, "hold", False),
        ({}, {"stopping": True}, "stopped.supervisor", False),
        ({}, {"status": ProjectStatus.PAUSED}, "stopped.project", False),
        ({}, role(stop_now="sleep"), "stopped.role", False),
        ({}, role(has_runner=False), "no-runner", False),
        ({}, role(problem="not installed"), "cannot-launch", True),
        ({}, role(fault="bad key", faulty_task="BLOCKED"), "cannot-launch.until-unblocked", True),
        ({}, role(limited_until=5), "usage-limit", False),
        ({}, {"earlier": {"T1": EarlierRuns(retry_at=5)}}, "backoff", False),
        ({}, {"earlier": {"T1": EarlierRuns(to_be_blocked=True)}}, "blocking", False),
        ({}, {"spent_today": Spent(1), "daily_budget": Budget(1)}, "budget.daily", True),
        ({}, role(spent_today=Spent(0, 9), daily_budget=Budget(tokens=9)), "budget.role", True),
        ({}, {"earlier": {"T1": EarlierRuns(Spent(2))}, **role(task_budget=Budget(2))}, "budget.task", True),
        ({}, {"busy": {"A": 1}, **role(slots=1)}, "slot", False),
        ({}, {"busy": {"B": 1}, "max_parallel": 1}, "slot.max-parallel", False),
        ({}, {"running": running("off", T2=("x",))}, "parallel.off", False),
        ({}, {"running": running("declared", T2=())}, "parallel.declared", False),
    ],
)
def test_each_reason_has_a_kind_and_words_in_both_languages(changes, facts, kind, needs_pm):
    reason = ask(changes, **facts)
    assert (reason.message.kind, reason.needs_pm, reason.kind) == (kind, needs_pm, kind.partition(".")[0])
    assert all(reason.message.words(lang) for lang in ("en", "zh"))


@pytest.mark.parametrize(
    "changes",
    [
        {"after": ("LANDED",)},
        {"state": IN_PROGRESS, "after": ("BLOCKED",), "needs_plan": True},
        {"state": REJECTED, "files": ("a/x",)},
    ],
)
def test_what_has_landed_holds_nothing_and_what_has_started_goes_on(changes):
    assert ask(changes) is None


def test_the_first_free_owner_starts_and_a_wait_that_ends_by_itself_is_named_first():
    task = replace(T1, owners=("A", "B"))
    facts = StartFacts({"T1": task}, **role(has_runner=False))
    assert who_starts(task, facts) == "B"
    facts.roles["B"] = RoleFacts("B", limited_until=7)
    assert who_starts(task, facts).until == 7


def test_the_order_to_start_in_is_by_state_then_priority():
    tasks = [T1, replace(T1, id="T2", priority=0), replace(T1, id="T3", state=REJECTED, priority=3)]
    assert [task.id for task in sorted(tasks, key=start_order)] == ["T3", "T2", "T1"]


@pytest.mark.parametrize(
    ("mode", "files", "found"),
    [
        ("roles", ("a/x",), "T2"),
        ("roles", (), None),
        ("declared", (), "T2"),
        ("declared", ("c",), None),
        ("off", (), "T2"),
    ],
)
def test_a_task_on_another_machine_is_a_rival_by_the_same_rules(mode, files, found):
    assert rival("T1", files, running(mode, T1=files, T2=("a/**",))) == found
