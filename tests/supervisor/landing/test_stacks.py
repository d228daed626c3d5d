"""`start_after: submitted`, with real git and scripted agents."""

import pytest

from tests.supervisor.landing.night import (
    NIGHT,
    SUITE,
    does,
    is_legal,
    job,
    landed,
    saw,
    scripted,
    set_settings,
    started,
    states,
)  # fmt: skip
from tests.supervisor.team import kinds

STACKING = {"start_after": "submitted"}
LINES = "".join(f"line {n}\n" for n in range(1, 21))


def shared(team):
    team.write("shared.txt", LINES)


def change(line, to):
    return f"swap '^line {line}$' '{to}' shared.txt"


@pytest.mark.parametrize("landing", ["direct", "tested"])
def test_a_feature_is_submitted_in_one_night_and_lands_in_the_order_of_its_stack(team, landing):
    scripted(team, slots=2)
    tasks = job("T1"), job("T2", "T1"), job("T3", "T1"), job("T4", "T2, T3")
    team.plan(*tasks, **STACKING, landing=landing, accept=SUITE)
    night = team.supervise()
    assert states(team, "T1", "T2", "T3", "T4") == ["submitted"] * 4
    assert saw(team, "T4") == ["T1.txt", "T2.txt", "T3.txt"]
    assert started(night, "combination") == ["T4"]
    assert "already holds the submitted work of T1, T2, T3" in team.prompt("T4", 1)
    assert team.json("task", "review", "T4")["paths"] == ["T4.txt"]

    team.mdproto("task", "approve", "T4", "T3")
    team.supervise()
    assert landed(team) == []
    assert team.json("supervise", "--dry-run")["waiting"]["T4"] == "lands after T1, which waits for review"

    team.mdproto("task", "approve", "--all")
    morning = team.supervise()
    assert landed(team) == ["T1", "T2", "T3", "T4"]
    assert team.git("show", "--format=", "--name-only", "main").split() == ["T4.txt"]
    assert (started(morning, "work"), started(morning, "restack")) == ([], [])
    assert not kinds(morning, "left-out")
    assert is_legal(team)
    assert team.git("branch", "--list", "mdproto/*") == ""


def test_tasks_that_name_one_file_are_stacked_up_to_max_stack(team):
    scripted(team, slots=3)
    shared(team)
    keys = ["T1", "T2", "T3", "T4"]
    for n, key in enumerate(keys, 1):
        does(team, key, 1, change(n, key))
    team.plan(*(job(key, files="shared.txt") for key in keys), **NIGHT, max_stack=3)
    night = team.supervise()
    assert states(team, *keys) == ["submitted"] * 3 + ["ready"]
    assert "`max_stack` (3)" in kinds(night, "max-stack")[0]["message"]
    assert "`max_stack` (3)" in team.mdproto("status").stdout

    team.mdproto("task", "approve", "T1")
    team.supervise()
    team.mdproto("task", "approve", "--all")
    team.supervise()
    assert landed(team) == keys
    assert team.read("shared.txt").split("\n")[:5] == [*keys, "line 5"]


def test_a_resubmission_restacks_those_above_with_no_agent_and_keeps_their_approval(team):
    scripted(team)
    shared(team)
    does(team, "T1", 1, change(1, "first try"))
    does(team, "T1", 2, "swap 'first try' 'second try' shared.txt")
    does(team, "T2", 1, change(10, "T2"))
    team.plan(job("T1"), job("T2", "T1"), job("T3", "T2"), **NIGHT, accept=SUITE)
    team.supervise()
    block = team.json("task", "show", "T2")["submissions"]
    team.mdproto("task", "approve", "T2")
    team.mdproto("task", "reject", "T1", "--reason", "again")
    again = team.supervise()
    assert (started(again, "work"), started(again, "restack")) == (["T1"], ["T2", "T3"])
    assert states(team, "T1", "T2", "T3") == ["submitted", "approved", "submitted"]
    assert team.json("task", "show", "T2")["submissions"] == block
    assert "second try" in (team.worktree("T3") / "shared.txt").read_text()
    assert team.json("status")["warnings"] == []

    team.mdproto("task", "approve", "--all")
    morning = team.supervise()
    assert landed(team) == ["T1", "T2", "T3"]
    assert not kinds(morning, "left-out", "restacked")
    assert f"Mdproto-Submitted: {block[0]['commit']}" in team.git("log", "-1", "--format=%B", "main^")
    assert "first try" not in team.git("log", "-p", "main", "--", "shared.txt")


def test_a_restack_that_conflicts_goes_back_to_its_owner_with_the_merge_open(team):
    scripted(team)
    shared(team)
    does(team, "T1", 1, change(1, "old name"))
    does(team, "T1", 2, "swap 'old name' 'new name' shared.txt")
    does(team, "T2", 1, "swap 'old name' 'old name, used' shared.txt")
    does(team, "T2", 2, "git checkout -q --theirs shared.txt; swap 'new name' 'new name, used' shared.txt")
    team.plan(job("T1"), job("T2", "T1"), **NIGHT)
    team.supervise()
    team.mdproto("task", "approve", "T2")
    team.mdproto("task", "reject", "T1", "--reason", "rename it")
    again = team.supervise()
    assert [(event["task"], event["needs_pm"]) for event in kinds(again, "sent-back")] == [("T2", False)]
    assert "A merge is open here" in team.prompt("T2", 2)
    assert "The supervisor sent the last submission back" in team.prompt("T2", 2)
    assert states(team, "T1", "T2") == ["submitted", "submitted"]
    assert "-new name\n+new name, used\n" in team.json("task", "review", "T2")["diff"]
    assert is_legal(team)


def test_a_restack_that_fails_its_test_goes_back_with_the_output(team):
    scripted(team)
    does(team, "T1", 2, "echo HALF > T1.txt")
    does(team, "T2", 1, "echo HALF > T2.txt")
    team.plan(job("T1"), job("T2", "T1"), **NIGHT, accept=f"echo the output; {SUITE}")
    team.supervise()
    team.mdproto("task", "reject", "T1", "--reason", "again")
    team.supervise()
    assert "\n> the output" in team.prompt("T2", 2)
    assert (team.worktree("T2") / "T1.txt").read_text() == "HALF\n"
    assert states(team, "T1", "T2") == ["submitted", "submitted"]


def test_work_above_a_rejected_task_pauses_and_goes_on_from_the_new_base(team):
    scripted(team, slots=2, stop_grace=0)
    shared(team)
    does(team, "T1", 1, change(1, "first try"))
    does(team, "T1", 2, "await mended; swap 'first try' 'second try' shared.txt")
    does(team, "T2", 1, f'{change(10, "T2")}; touch "$OUT/working"; sleep 300')
    team.plan(job("T1", files="shared.txt"), job("T2", files="shared.txt, T2.txt"), **NIGHT)
    supervisor = team.background()
    supervisor.until((team.out / "working").exists)
    team.mdproto("task", "reject", "T1", "--reason", "again")
    supervisor.until(lambda: team.prompt("T1", 2))
    assert "it is stacked on T1" in supervisor.events("leaving")[-1]["message"]
    assert team.json("supervise", "--dry-run")["waiting"]["T2"] == "is paused until T1 is submitted again"
    assert (states(team, "T2"), len(team.runs("T2"))) == (["in-progress"], 1)

    team.go("mended")
    supervisor.until(lambda: states(team, "T2") == ["submitted"])
    assert {"second try", "T2"} <= set((team.worktree("T2") / "shared.txt").read_text().split("\n"))
    assert "try" not in team.json("task", "review", "T2")["diff"]


@pytest.mark.parametrize("verb", ["block", "cancel"])
def test_what_only_overlapped_a_dropped_task_lands_without_it_and_its_dependant_stays(team, verb):
    scripted(team)
    shared(team)
    does(team, "T1", 1, change(1, "UNAPPROVED"))
    does(team, "T2", 1, change(10, "T2"))
    team.plan(job("T1", files="shared.txt"), job("T2", files="shared.txt"), job("T3", "T1"), **NIGHT, accept=SUITE)
    team.supervise()
    team.mdproto("task", "approve", "T2", "T3")
    team.mdproto("task", verb, "T1", "--reason", "no")
    events = team.supervise()
    assert (started(events, "restack"), landed(team)) == (["T2"], ["T2"])
    assert "UNAPPROVED" not in team.git("log", "-p", "main", "--", "shared.txt")
    assert team.json("supervise", "--dry-run")["waiting_kinds"]["T3"] == "dependency"


@pytest.mark.parametrize("scripts", [("echo HALF > T1.txt", "echo HALF > T2.txt"), (change(1, "a"), change(1, "b"))])
def test_the_later_of_two_that_do_not_go_together_is_stacked_on_the_earlier(team, scripts):
    scripted(team, slots=2)
    shared(team)
    does(team, "T1", 1, scripts[0])
    does(team, "T2", 1, scripts[1])
    does(team, "T2", 2, "git checkout -q --theirs shared.txt; echo mended > T2.txt")
    team.plan(job("T1"), job("T2"), job("T3", "T1, T2"), **NIGHT, accept=SUITE)
    night = team.supervise()
    assert [event["task"] for event in kinds(night, "sent-back")] == ["T2"]
    assert [len(team.runs(key)) for key in ("T1", "T2", "T3")] == [1, 2, 1]
    assert "already holds the submitted work of T1," in team.prompt("T2", 2)
    assert team.json("task", "review", "T2")["paths"] == ["T2.txt"]
    team.mdproto("task", "approve", "T2")
    team.supervise()
    assert landed(team) == []


@pytest.mark.parametrize(
    "rewrite",
    [
        "git reset -q --soft main",
        "git reset -q --soft $(git log --format=%H --grep=^Stack); git commit -qa --amend --no-edit",
    ],
)
def test_an_agent_that_folds_its_base_into_its_own_work_is_refused(team, rewrite):
    scripted(team)
    does(team, "T2", 1, f"echo own > T2.txt; git add T2.txt; {rewrite}")
    team.plan(job("T1"), job("T2", "T1"), **NIGHT)
    team.supervise()
    assert "has left the commit that it is stacked on" in team.prompt("T2", 2)
    assert team.json("task", "review", "T2")["paths"] == ["T2.txt"]


def test_an_agent_that_merges_the_branch_itself_still_submits_only_its_own_change(team):
    scripted(team)
    does(team, "T2", 1, 'touch "$OUT/working"; await moved; git merge -q --no-edit -X theirs main; echo own > T2.txt')
    team.plan(job("T1"), job("T2", "T1"), **NIGHT)
    supervisor = team.background()
    supervisor.until((team.out / "working").exists)
    team.write("pm.txt", "the PM's\n")
    team.commit("Code by hand")
    team.go("moved")
    supervisor.until(lambda: states(team, "T2") == ["submitted"])
    assert (team.worktree("T2") / "pm.txt").exists()
    assert team.json("task", "review", "T2")["paths"] == ["T2.txt"]


def test_a_dependency_that_is_added_later_turns_the_stack_round(team):
    scripted(team)
    team.plan(job("T1", files="*.txt"), job("T2", files="*.txt"), **NIGHT)
    team.supervise()
    assert saw(team, "T2") == ["T1.txt"]
    team.edit("### T1 · 任务 T1\n", "### T1 · 任务 T1\n- 依赖: T2\n")
    team.commit()
    team.mdproto("task", "approve", "--all")
    team.supervise()
    assert landed(team) == ["T2", "T1"]


def test_a_stack_stays_in_order_when_the_setting_is_turned_off(team):
    scripted(team)
    team.plan(job("T1"), job("T2", "T1"), **STACKING)
    team.supervise()
    set_settings(team)
    team.mdproto("task", "approve", "T2")
    team.supervise()
    assert landed(team) == []
    team.mdproto("task", "approve", "T1")
    team.supervise()
    assert landed(team) == ["T1", "T2"]
    assert is_legal(team)


def test_an_amendment_restacks_and_a_failed_retest_holds(team):
    scripted(team)
    team.plan(job("T1"), job("T2", "T1"), job("T3", "T1", state="草稿"), **NIGHT, accept='test ! -e "$HOME/broken"')
    team.supervise()
    (team.worktree("T1") / "T1.txt").write_text("amended\n")
    team.mdproto("task", "try", "T1", "--", "git", "commit", "-qam", "Amend")
    team.mdproto("task", "amend", "T1")
    assert started(team.supervise(), "restack") == ["T2"]

    broken = team.out.parent / "broken"
    broken.touch()
    team.mdproto("task", "retest", "T1", code=1)
    team.mdproto("task", "dispatch", "T3")
    assert team.json("supervise", "--dry-run")["waiting"]["T3"] == "waits for T1, which failed a retest"
    broken.unlink()
    team.mdproto("task", "retest", "T1")
    assert started(team.supervise(), "work") == ["T3"]


def test_a_submission_made_by_hand_is_tested_before_a_task_starts_on_it(team):
    scripted(team)
    team.plan(job("T1", owner="Claude2"), job("T2", "T1"), **NIGHT, accept=SUITE)
    team.mdproto("task", "claim", "T1", "--as", "Claude2")
    team.write("T1.txt", "by hand\n")
    team.commit("Work", "Claude2")
    team.mdproto("task", "submit", "T1", "--test", "ok", "--as", "Claude2")
    events = team.supervise()
    assert [(event["kind"], event["task"]) for event in kinds(events, "started")][:2] == [
        ("restack", "T1"),
        ("work", "T2"),
    ]
    assert team.json("task", "review", "T2")["paths"] == ["T2.txt"]


def test_a_layers_reviewer_gets_all_the_work_together(team):
    scripted(team, slots=2)
    verdicts = (
        'ls *.txt > "$OUT/layer"; for id in $(echo "$MDPROTO_TASK" | tr , " "); do mdproto task approve $id; done'
    )
    team.agent(verdicts, "PM", review="layer")
    team.plan(job("T1"), job("T2"), job("T3", "T1"), **NIGHT, accept=SUITE)
    events = team.supervise()
    assert started(events, "review") == ["T1, T2, T3"]
    assert (team.out / "layer").read_text().split() == ["T1.txt", "T2.txt", "T3.txt"]
    assert landed(team) == ["T1", "T2", "T3"]


def test_a_task_that_was_sent_back_too_often_is_unblocked_to_its_owner(team):
    scripted(team, slots=2)
    does(team, "T1", 1, "echo HALF > T1.txt")
    does(team, "T2", 1, "echo HALF > T2.txt")
    does(team, "T2", 2, "echo mended > T2.txt; echo mended > T1.txt; echo HALF > other.txt")
    does(team, "T1", 2, "echo HALF > first.txt")
    team.plan(job("T1"), job("T2"), job("T3", "T1, T2"), **NIGHT, accept=SUITE, max_rejections=1)
    team.supervise()
    team.mdproto("task", "reject", "T1", "--reason", "again")
    team.supervise()
    assert states(team, "T2") == ["blocked"]
    team.mdproto("task", "unblock", "T2")
    assert states(team, "T2") == ["rejected"]


def test_a_stacked_task_that_has_landed_can_be_reopened(team):
    scripted(team)
    team.plan(job("T1"), job("T2", "T1"), **NIGHT, max_runs=2)
    team.supervise()
    team.mdproto("task", "approve", "--all")
    team.supervise()
    team.mdproto("task", "block", "T2", "--reason", "look again")
    team.mdproto("task", "reject", "T2", "--reason", "again")
    assert not kinds(team.supervise(), "refused")
    assert "-T2 1\n+T2 2\n" in team.json("task", "review", "T2")["diff"]


@pytest.mark.parametrize("dropped", ["before", "after"])
def test_a_rebase_does_not_pass_a_dropped_base_off_as_the_tasks_own(team, dropped):
    scripted(team)
    shared(team)
    does(team, "T1", 1, change(1, "UNAPPROVED"))
    does(team, "T2", 1, change(10, "T2"))
    leaves = 'mdproto task submit T2 --test ok; touch "$OUT/rebased"; await cancelled; exit' * (dropped == "after")
    does(team, "T2", 2, f"git rebase -X ours main; {change(15, 'more')}; git commit -qam more; {leaves}")
    team.plan(job("T1", files="shared.txt"), job("T2", files="*.txt"), **NIGHT)
    team.supervise()
    team.write("pm.txt", "the PM's\n")
    team.commit("Code by hand")
    if dropped == "before":
        team.mdproto("task", "cancel", "T1", "--reason", "no")
        team.supervise()
    team.mdproto("task", "reject", "T2", "--reason", "again")
    supervisor = team.background()
    if dropped == "after":
        supervisor.until((team.out / "rebased").exists)
        team.mdproto("task", "cancel", "T1", "--reason", "no")
        team.go("cancelled")
    supervisor.until(lambda: states(team, "T2") == ["submitted"])
    team.mdproto("task", "approve", "T2")
    supervisor.until(lambda: supervisor.events("landed"))
    lines = team.read("shared.txt").split("\n")
    assert (lines[0], lines[9], lines[14]) == ("line 1", "T2", "more")
    assert team.read("pm.txt") == "the PM's\n"


def test_merging_a_branch_that_has_changed_the_landed_base_adds_nothing_to_the_tasks_own(team):
    scripted(team)
    does(team, "T2", 1, 'touch "$OUT/working"; await moved; git merge -q --no-edit -X theirs main; echo own > T2.txt')
    team.plan(job("T1"), job("T2", "T1"), **NIGHT)
    supervisor = team.background()
    supervisor.until((team.out / "working").exists)
    team.mdproto("task", "approve", "T1")
    supervisor.until(lambda: supervisor.events("landed"))
    team.write("T1.txt", "the PM's\n")
    team.commit("Code by hand")
    team.go("moved")
    supervisor.until(lambda: states(team, "T2") == ["submitted"])
    assert team.json("task", "review", "T2")["paths"] == ["T2.txt"]


def test_a_task_that_came_as_submitted_with_no_commit_holds_only_its_dependants(team):
    scripted(team)
    tasks = job("T1", owner="Claude2", state="提交"), job("T2", "T1"), job("T3"), job("T4", "T3")
    team.plan(*tasks, **NIGHT, accept=SUITE)
    supervisor = team.background()
    supervisor.until(lambda: states(team, "T4") == ["submitted"])
    plan = team.json("supervise", "--dry-run")
    assert (plan["start"], plan["waiting_kinds"]["T2"]) == ([], "dependency")
    team.mdproto("task", "approve", "T1")
    supervisor.until(lambda: states(team, "T2") == ["submitted"])


def test_a_task_burns_no_runs_on_a_base_that_clashes_with_what_has_landed_since(team):
    scripted(team, slots=2)
    does(team, "T1", 1, "echo HALF > T1.txt")
    does(team, "T2", 1, "echo HALF > T2.txt")
    team.plan(job("T1"), job("T2"), job("T3", "T2", state="草稿"), **NIGHT, accept=SUITE, max_runs=4)
    team.supervise()
    team.mdproto("task", "approve", "T1")
    team.supervise()
    team.mdproto("task", "dispatch", "T3")
    assert [event["task"] for event in kinds(team.supervise(), "sent-back")] == ["T2"]
    assert (states(team, "T2", "T3"), len(team.runs("T3"))) == (["submitted", "submitted"], 2)


def test_a_failure_of_its_own_costs_the_task_under_it_nothing(team):
    scripted(team)
    does(team, "T1", 1, "echo BAD > T1.txt")  # as when it adds a test that the next task makes pass
    does(team, "T2", 3, "echo good > T1.txt")
    team.plan(job("T1").rstrip() + "\n- 验收: `true`\n\n", job("T2", "T1"), **NIGHT, accept=SUITE)
    events = team.supervise()
    assert (kinds(events, "sent-back"), started(events, "restack")) == ([], ["T1"])
    assert states(team, "T1", "T2") == ["submitted", "submitted"]
