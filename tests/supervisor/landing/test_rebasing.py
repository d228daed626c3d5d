"""The PM rewrites the branch that tasks started from."""

import pytest

from tests.supervisor.team import SUBMIT, WORK
from tests.support import task


@pytest.fixture
def rewritten(team):
    """T1 is submitted on top of two commits. A rebase then keeps one of them, and drops the other."""
    team.write("shared.txt", "one\n")
    team.agent(f"grep -qs '<<<<' shared.txt && echo both > shared.txt || echo $RUN > T1.txt; {SUBMIT}")
    team.plan(task("T1", "待领取", "Claude1", "- 文件: T1.txt, shared.txt"), strict_scope="fail")
    team.write("dropped.txt", "secret\n")
    dropped = team.commit()
    team.write("kept.txt", "the PM's\n")
    team.commit()
    team.supervise()
    team.git("rebase", "-q", "--onto", f"{dropped}^", dropped)
    return team


def landed_paths(team):
    team.mdproto("task", "approve", "T1")
    team.supervise()
    return team.git("show", "--name-only", "--format=", "HEAD").split()


def test_what_was_dropped_does_not_come_back_with_the_landing(rewritten):
    assert "dropped.txt" not in rewritten.mdproto("task", "review", "T1").output
    assert landed_paths(rewritten) == ["T1.txt"]
    assert rewritten.json("verify")["ok"]


def test_the_task_does_not_answer_for_the_pms_commits(rewritten):
    rewritten.mdproto("task", "reject", "T1", "--reason", "again")
    rewritten.supervise()
    assert (rewritten.state("T1"), len(rewritten.runs("T1"))) == ("submitted", 2)
    assert landed_paths(rewritten) == ["T1.txt"]


def test_catching_up_takes_in_the_rewrite(rewritten):
    team = rewritten
    team.write("shared.txt", "pm\n")
    team.commit()
    (team.worktree("T1") / "shared.txt").write_text("agent\n")
    team.git("commit", "-qam", "More", "--no-verify", cwd=team.worktree("T1"))
    team.mdproto("task", "reject", "T1", "--reason", "again")
    team.supervise()
    assert not (team.worktree("T1") / "dropped.txt").exists()
    assert landed_paths(team) == ["T1.txt", "shared.txt"]
    assert team.read("shared.txt") == "both\n"


def test_a_dependant_starts_from_a_landing_that_was_rebased(team):
    team.agent(WORK)
    team.plan(task("T1"), task("T2", "待领取", "Claude1", "- 文件: T2.txt", "- 依赖: T1"), strict_scope="fail")
    start = team.git("rev-parse", "HEAD")
    team.supervise()
    team.mdproto("task", "approve", "T1")
    team.supervise()
    team.git("rebase", "-q", "--force-rebase", "--signoff", start)
    team.mdproto("task", "reject", "T2", "--reason", "again")
    team.supervise()
    assert (team.state("T2"), len(team.runs("T2"))) == ("submitted", 2)


def test_what_the_agent_merged_in_does_not_come_back_either(team):
    team.agent(f"git merge -q --no-edit -X ours --no-verify main; echo $RUN > T1.txt; {SUBMIT}")
    team.plan(task("T1"))
    team.supervise()
    team.write("dropped.txt", "secret\n")
    dropped = team.commit()
    team.mdproto("task", "reject", "T1", "--reason", "again")
    team.supervise()
    assert (team.worktree("T1") / "dropped.txt").exists()
    team.git("rebase", "-q", "--onto", f"{dropped}^", dropped)
    assert landed_paths(team) == ["T1.txt"]
