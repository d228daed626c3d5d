"""What the policy makes of a run's end: progress, and when to block."""

import pytest

from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.states import APPROVED, BLOCKED, DONE, IN_PROGRESS, REJECTED, SUBMITTED
from mdproto.supervisor.policy import events
from mdproto.supervisor.policy.actions import Block, Conclude, Land, Say, Start, Terminate
from mdproto.supervisor.policy.progress import Code, Evidence, FailedTest, made_progress
from tests.supervisor.policy.test_policy import Story, kinds, view


def blocks(actions):
    return [str(action.reason) for action in actions if isinstance(action, Block)]


def fail_the_test(story, seen):
    """One run submits, and its test ends with this evidence."""
    story.tick()
    story.end("T1", progress=True, offered=True)
    story.tick()
    story.end("T1", "failed", seen=seen)


@pytest.mark.parametrize(
    ("before", "after", "progress"),
    [
        ("aa", "aa", False),
        ("aa", "ab", True),  # an edit
        ("ab", "bb", True),  # the commit of an earlier run's edit
        ("bb", "ab", False),  # only HEAD went back
        ("ab", "ab", False),
    ],
)
def test_progress_is_a_change_of_the_code(before, after, progress):
    assert made_progress(Evidence(Code(*before), Code(*after))) is progress


@pytest.mark.parametrize(
    ("seen", "reason"),
    [
        (Evidence(failed_setup=("exit 1", "no npm")), "setup failed (exit 1): no npm"),
        (Evidence(question="red?", refusal="no"), "A asks: red?"),
        (Evidence(broken_worktree=("/w", "no HEAD")), "its worktree, /w, is broken: no HEAD"),
        (Evidence(Code(*"aa"), Code(*"ab"), refusal="it moved main"), "it moved main"),
        (Evidence(bad_environment="not its own code"), "not its own code"),
        (Evidence(Code(*"aa"), Code(*"ab"), bad_environment="not its own code"), None),
    ],
)
def test_what_no_run_can_mend_blocks_at_once(seen, reason):
    story = Story(view("T1"))
    story.tick()
    [concluded] = story.end("T1", seen=seen)
    assert (type(concluded), concluded.block and str(concluded.block)) == (Conclude, reason)
    assert blocks(story.tick()) == ([reason] if reason else [])


@pytest.mark.parametrize(("code", "last", "blocked"), [(127, None, 0), (127, 127, 1), (126, 126, 1), (1, 1, 0)])
def test_a_test_that_is_not_a_command_blocks_the_second_time(code, last, blocked):
    story = Story(view("T1"))
    fail_the_test(story, Evidence(failed_test=FailedTest("`x` failed", "not found", code, last)))
    assert len(blocks(story.tick())) == blocked


def test_a_question_outlives_a_submission_that_fails_its_test():
    story = Story(view("T1"))
    story.tick()
    story.end("T1", offered=True, seen=Evidence(question="where is the database?"))
    assert story.tick()[0].kind == "test"
    story.end("T1", "failed")
    assert blocks(story.tick()) == ["A asks: where is the database?"]


def test_a_usage_limit_is_no_failure_and_no_run():
    story = Story(view("T1"), failure_limit=1, max_runs=1)
    for _ in range(3):
        assert story.starts(300) == ["T1"]
        story.end("T1", "usage-limit")


@pytest.mark.parametrize(
    ("limit", "why"), [("timeout", "it ran for longer than 5 s"), ("idle_timeout", "it was silent for 5 s")]
)
def test_a_run_past_its_time_is_ended_and_counts_as_a_failure(limit, why):
    story = Story(view("T1"), failure_limit=1, **{limit: 5})
    story.tick()
    [ended] = [action for action in story.tick(5) if isinstance(action, Terminate)]
    assert (ended.ending, str(ended.reason)) == ("timed-out", why)
    story.end("T1", "timed-out", detail=why)
    assert blocks(story.tick()) == [f"no progress in 1 run. The last: {why}"]


def test_max_runs_after_a_rejection_does_not_say_that_nothing_was_submitted():
    story = Story(view("T1"), max_runs=1)
    story.tick()
    story.task("T1", state=SUBMITTED)
    story.end("T1", progress=True)
    story.task("T1", state=REJECTED)
    assert blocks(story.tick()) == ["max_runs is reached after 1 run. The last: its submission was not approved"]


@pytest.mark.parametrize("status", [ProjectStatus.PAUSED, ProjectStatus.DONE, ProjectStatus.UNKNOWN])
def test_nothing_is_launched_unless_the_project_is_active(status):
    story = Story(view("T1"))
    story.see(status=status)
    actions = story.tick()
    assert (actions[0].event, Start in kinds(actions)) == ("project-status", False)


def test_a_role_that_cannot_be_launched_is_reported_once_and_others_go_on():
    story = Story(view("T1"), view("T2"), view("T3", owner="B"))
    story.role("A", problem="no such agent")
    assert [getattr(action, "event", "start") for action in story.tick()[:-1]] == ["cannot-launch", "start"]
    assert kinds(story.tick()) == []


def test_the_pm_is_told_of_files_that_a_blocked_task_holds_but_not_again_of_a_blocked_dependency():
    holder = view("T1", BLOCKED, files=("src/**",), has_branch=True)
    story = Story(holder, view("T2", files=("src/a.py",)), view("T3", after=("T1",)))
    [say] = story.tick()[:-1]
    assert (say.event, str(say.message)) == ("held", "T2 waits for the files of T1, which is blocked")


def test_a_signal_is_known_by_its_kind_and_not_by_its_words():
    story = Story(view("STOP_NOW1"), failure_limit=1)
    story.tick()
    story.task("STOP_NOW1", owners=("B",))
    story.tick()
    assert not story.state.live["r1"].excused


def test_a_task_that_leaves_the_board_with_a_deferred_block_is_not_blocked():
    story = Story(view("T1", APPROVED, has_branch=True))
    story.feed(events.CouldNotLand("T1", "a conflict"))
    assert blocks(story.tick()) == ["cannot land: a conflict"]
    story.feed(events.Deferred("T1", "the index is locked"))
    story.task("T1", state=DONE, removed=True)
    assert kinds(story.tick(5)) == [Say, Land]
    story.task("T1", removed=False)
    assert blocks(story.tick(5)) == ["cannot land: a conflict"]


def test_a_block_lapses_when_its_task_is_gone_altogether():
    story = Story(view("T1", IN_PROGRESS))
    story.tick()
    story.end("T1", seen=Evidence(question="why?"))
    story.feed(events.Deferred("T1", "the index is locked"))
    story.see(tasks={})
    assert blocks(story.tick(5)) == []
