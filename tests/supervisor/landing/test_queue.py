"""`landing: tested`, with real git and scripted agents."""

import json

from tests.supervisor.landing.night import (
    NIGHT,
    SUITE,
    does,
    is_legal,
    job,
    landed,
    scripted,
    started,
    states,
    suite_runs,
)  # fmt: skip
from tests.supervisor.team import kinds
from tests.support import until

QUEUE = {"landing": "tested", "verify": SUITE}


def submit(team, *tasks, **settings):
    scripted(team, slots=4)
    team.write("base.txt", "base\n")
    team.plan(*tasks, **settings)
    team.supervise()


def break_the_branch(team):
    team.write("base.txt", "BAD\n")
    team.commit("Break it")


def test_a_green_batch_takes_one_run_and_one_move_of_the_branch(team):
    submit(team, job("T1"), job("T2"), job("T3"), **QUEUE)
    team.mdproto("task", "approve", "--all")
    events = team.supervise()
    assert (landed(team), suite_runs(events)) == (["T1", "T2", "T3"], 1)
    assert team.git("reflog", "--format=%gs", "main").count("mdproto: land") == 1
    for run in {event["run"] for event in kinds(events, "started")}:
        team.mdproto("replay", run)


def test_the_culprit_goes_back_on_top_of_the_rest_and_those_above_it_wait(team):
    does(team, "T1", 1, "echo HALF > T1.txt")
    does(team, "T2", 1, "echo HALF > T2.txt")
    submit(team, job("T1"), job("T2"), job("T3"), job("T4", "T2"), **NIGHT, verify=SUITE)
    team.mdproto("task", "approve", "--all")
    events = team.supervise()
    assert landed(team) == ["T1", "T3"]
    assert states(team, "T2", "T4") == ["submitted", "approved"]
    assert suite_runs(events) <= 7
    assert (team.out / "T2.2.saw").read_text().split() == ["T1.txt", "T2.txt", "T3.txt", "base.txt"]
    moves = [(move["to"], move["supervisor"]) for move in team.json("log", "T2")]
    assert [to for to, by_supervisor in moves if by_supervisor and to != "in-progress"] == ["blocked", "rejected"]
    assert is_legal(team)

    team.mdproto("task", "approve", "T2")
    team.supervise()
    assert landed(team) == ["T1", "T3", "T2", "T4"]
    assert len(team.runs("T4")) == 1


def test_a_flaky_test_blames_nobody(team):
    submit(team, job("T1"), job("T2"), landing="tested", verify='! mkdir "$HOME/once"')
    team.mdproto("task", "approve", "--all")
    assert (suite_runs(team.supervise()), landed(team)) == (2, ["T1", "T2"])


def test_a_conflict_goes_back_and_the_rest_land(team):
    does(team, "T1", 1, "echo one > base.txt")
    does(team, "T2", 1, "echo two > base.txt")
    does(team, "T2", 2, "echo one and two > base.txt")
    submit(team, job("T1"), job("T2"), job("T3"), **QUEUE)
    team.mdproto("task", "approve", "--all")
    team.supervise()
    assert (landed(team), states(team, "T2")) == (["T1", "T3"], ["submitted"])
    assert "A merge is open here" in team.prompt("T2", 2)
    assert "-one\n+one and two\n" in team.json("task", "review", "T2")["diff"]


def test_a_result_does_not_count_if_the_code_moves_but_does_if_only_the_board_does(team):
    held = 'echo x >> "$HOME/began"; until [ -e "$HOME/out/go" ]; do sleep 0.03; done'
    submit(team, job("T1"), job("T2", state="草稿"), landing="tested", verify=held)
    began = team.out.parent / "began"
    team.mdproto("task", "approve", "T1")
    supervisor = team.background()
    supervisor.until(began.exists)
    team.write("pm.txt", "code\n")
    team.commit("Code by hand")
    supervisor.until(lambda: len(began.read_text().split()) == 2)
    team.mdproto("note", "--task", "T2", "a commit of the board")
    team.go("go")
    supervisor.until(lambda: supervisor.events("landed"))
    assert len(began.read_text().split()) == 2


def test_on_a_red_branch_nobody_is_blamed_and_a_task_that_mends_it_lands(team):
    does(team, "T2", 1, "echo BAD > T2.txt")
    submit(team, job("T1"), job("T2"), job("T3", state="草稿"), **QUEUE)
    break_the_branch(team)
    team.mdproto("task", "approve", "T1")
    events = team.supervise()
    assert (landed(team), states(team, "T1")) == ([], ["approved"])
    assert [(event["message"][:11], event["needs_pm"]) for event in kinds(events, "red")] == [("main is red", True)]
    assert team.json("supervise", "--dry-run")["waiting"]["T1"] == "waits because main is red"

    does(team, "T3", 1, "echo mended > base.txt")
    team.mdproto("task", "dispatch", "T3")
    team.supervise()
    assert "The suite fails on the landing branch already" in team.prompt("T3", 1)
    team.mdproto("task", "approve", "T2", "T3")
    team.supervise()
    assert (landed(team), states(team, "T2")) == (["T3", "T1"], ["submitted"])


def test_an_accepted_risk_lands_on_a_red_branch_and_stays_in_the_commit(team):
    submit(team, job("T1"), job("T2"), **QUEUE)
    break_the_branch(team)
    team.mdproto("task", "approve", "--all")
    team.supervise()
    team.mdproto("task", "approve", "T1", "--accept-risk", "the fault is elsewhere")
    team.supervise()
    assert landed(team) == ["T1"]
    assert "Mdproto-Accepted-Risk: the fault is elsewhere" in team.git("log", "--grep=^Task: T1", "--format=%B")


def test_an_accepted_risk_never_lifts_a_conflict(team):
    does(team, "T1", 1, "echo one > base.txt")
    does(team, "T1", 2, "echo both > base.txt")
    submit(team, job("T1"), **QUEUE)
    team.mdproto("task", "approve", "T1", "--accept-risk", "in a hurry")
    team.write("base.txt", "the PM's\n")
    team.commit("Code by hand")
    team.supervise()
    assert (landed(team), states(team, "T1")) == ([], ["submitted"])


def test_returns_are_bounded_under_an_agent_reviewer_and_reset_no_counter(team):
    for run in range(1, 6):
        does(team, "T1", run, "echo BAD $RUN > T1.txt")
    team.agent('mdproto task approve "$MDPROTO_TASK"', "PM")
    submit(team, job("T1"), **QUEUE, max_rejections=2)
    assert len(team.runs("T1")) == 5  # three of its owner, and two reviews
    team.mdproto("task", "approve", "T1")
    team.supervise()
    assert (landed(team), states(team, "T1")) == ([], ["blocked"])
    assert "max_rejections is reached after 2 automatic returns" in team.json("task", "show", "T1")["reason"]
    assert json.loads(team.read(".mdproto/counters.json"))["counters"]["T1"]["runs"] == 3

    team.mdproto("task", "approve", "T1", "--accept-risk", "known")
    assert kinds(team.supervise(), "red")
    assert landed(team) == ["T1"]


def test_a_return_that_a_crash_left_at_blocked_is_finished(team):
    does(team, "T1", 1, "echo BAD > T1.txt")
    submit(team, job("T1"), **QUEUE)
    team.mdproto("task", "approve", "T1")
    team.mdproto("stop", "Claude1", "not now")
    team.supervise()
    assert states(team, "T1") == ["rejected"]
    team.git("reset", "-q", "--hard", "HEAD^")
    assert states(team, "T1") == ["blocked"]
    events = team.supervise()
    assert (states(team, "T1"), started(events, "queue")) == (["rejected"], [])
    assert is_legal(team)


def test_without_verify_the_tasks_own_tests_decide(team):
    does(team, "T2", 1, "echo changed > base.txt")
    own = "- 验收: `grep -q base base.txt`\n\n"
    accept = 'test "$MDPROTO_TASK" != T1,T2'
    submit(team, job("T1").rstrip() + f"\n{own}", job("T2"), landing="tested", accept=accept)
    team.mdproto("task", "approve", "--all")
    team.supervise()
    assert (landed(team), states(team, "T2")) == (["T1"], ["submitted"])


def test_with_direct_landings_a_failing_test_brings_a_red_branch_to_light(team):
    does(team, "T1", 1, "echo HALF > T1.txt")
    does(team, "T2", 1, "echo HALF > T2.txt")
    submit(team, job("T1"), job("T2"), job("T3", "T1, T2"), accept=SUITE, max_runs=2)
    team.mdproto("task", "approve", "--all")
    events = [event["event"] for event in team.supervise()]
    assert events.index("red") < events.index("blocked")
    team.write("T2.txt", "mended\n")
    team.commit("Mend it")
    team.supervise()
    assert not kinds(team.supervise(), "red")


def test_a_red_branch_is_not_blamed_on_the_first_task_whose_own_test_shows_it(team):
    submit(team, job("T1").rstrip() + "\n- 验收: `true`\n\n", job("T2"), landing="tested", accept=SUITE, max_runs=2)
    break_the_branch(team)
    team.mdproto("task", "approve", "--all")
    events = team.supervise()
    assert (kinds(events, "sent-back"), states(team, "T2")) == ([], ["approved"])
    assert team.json("supervise", "--dry-run")["waiting"]["T2"] == "waits because main is red"


def test_what_failed_on_a_red_branch_is_tested_again_when_that_passes_unchanged(team):
    submit(team, job("T1"), job("T2"), landing="tested", verify='test ! -e "$HOME/outage"', max_runs=2)
    outage = team.out.parent / "outage"
    outage.touch()
    team.mdproto("task", "approve", "--all")
    assert kinds(team.supervise(), "red")
    outage.unlink()
    team.mdproto("verify", code=1)  # its audit finds that the two have yet to land
    events = team.supervise()
    assert (kinds(events, "sent-back"), landed(team), suite_runs(events)) == ([], ["T1", "T2"], 1)


def test_a_branch_that_was_green_is_tested_again_before_the_first_task_is_blamed(team):
    submit(team, job("T1"), job("T2"), landing="tested", verify='test ! -e "$HOME/outage"', max_runs=2)
    team.mdproto("task", "approve", "T1")
    team.supervise()
    (team.out.parent / "outage").touch()
    team.mdproto("task", "approve", "T2")
    events = team.supervise()
    assert (kinds(events, "sent-back"), states(team, "T2")) == ([], ["approved"])
    assert kinds(events, "red")


def test_a_kill_while_a_test_gets_its_worktree_leaves_none_behind(team):
    submit(team, job("T1"), **QUEUE)
    team.mdproto("task", "approve", "T1")
    hook = team.root / ".git/hooks/post-checkout"
    pid = 'sed "s/pid //; s/,.*//" "$(git rev-parse --git-common-dir)/mdproto-supervisor.lock"'
    hook.write_text(f'#!/bin/sh\nrm "$0"; kill -9 "$({pid})"\n')
    hook.chmod(0o755)
    team.mdproto("supervise", "--until-idle", code=-9)
    assert "detached" in team.git("worktree", "list")
    team.supervise()
    assert (landed(team), team.git("worktree", "list").count("\n")) == (["T1"], 0)
    assert not list(team.root.glob(".mdproto/live/*"))


def test_status_says_which_edit_puts_a_landing_off(team):
    does(team, "T1", 1, "echo changed > base.txt")
    submit(team, job("T1"), **QUEUE)
    team.write("base.txt", "mine\n")
    team.mdproto("task", "approve", "T1")
    team.background()
    until(lambda: "base.txt" in team.mdproto("status").stdout)


def test_on_a_red_branch_a_new_task_is_not_held_by_one_that_it_overlaps(team):
    does(team, "T3", 1, "echo mended > base.txt")
    submit(team, job("T1"), job("T2", "T1", "base.txt, T2.txt"), **NIGHT, accept=SUITE)
    team.mdproto("task", "try", "T1", "--", "sh", "-c", "echo more >> T1.txt && git commit -qam More")
    team.mdproto("task", "amend", "T1")
    break_the_branch(team)
    assert kinds(team.supervise(), "red")
    [warning] = team.json("status")["warnings"]
    assert (warning["task"], warning["fix"]) == ("T2", "Mend main. T2 is then tested again.")

    team.mdproto("task", "add", "Mend it", "--owner", "Claude1", "--files", "base.txt")
    team.mdproto("task", "dispatch", "T3")
    team.supervise()
    team.mdproto("task", "approve", "T3")
    events = team.supervise()
    assert (landed(team), [event["task"] for event in kinds(events, "restacked")]) == (["T3"], ["T2"])


def test_an_accepted_risk_lands_what_failed_a_retest_and_the_queue(team):
    submit(team, job("T1"), **NIGHT, accept='test ! -e "$HOME/flaky" || test ! -e T1.txt', max_runs=2)
    (team.out.parent / "flaky").touch()
    team.mdproto("task", "retest", "T1", code=1)
    team.mdproto("task", "approve", "T1")
    assert (len(kinds(team.supervise(), "sent-back")), landed(team)) == (1, [])

    team.mdproto("task", "approve", "T1", "--accept-risk", "it is flaky")
    events = team.supervise()
    assert (landed(team), started(events, "queue"), team.read("T1.txt")) == (["T1"], [], "T1 1\n")
    assert is_legal(team)
