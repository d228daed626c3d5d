"""Agents do to their worktree whatever git allows."""

import pytest

from mdproto.protocol.vocabulary import ZH
from mdproto.supervisor.worktrees.repair import repair
from tests.supervisor.team import SUBMIT, WORK, kinds
from tests.supervisor.worktrees.making import opened, sh
from tests.support import CARDS, task

PRECIOUS = "echo good > good.txt; git add -A; git commit -qm precious; echo draft > draft.txt"


@pytest.mark.parametrize(
    "accident",
    [
        "git stash -qu; git checkout -q HEAD~1",
        "git branch -m feature/x",
        "git checkout -qb feature/x; git commit -q --allow-empty -m more",
        "git checkout -q --orphan x",
        "rm -rf .git; git init -q",
        ': > "$(git rev-parse --git-dir)/index"',
    ],
)
def test_the_worktree_is_back_on_its_branch_with_the_work_after_a_run_that_upsets_git(repo, accident):
    worktree = opened(repo)
    sh(repo, f"{PRECIOUS}; {accident}", worktree)
    repair(worktree, ZH)
    assert sh(repo, "git symbolic-ref --short HEAD; cat good.txt", worktree).split() == ["mdproto/T1", "good"]
    sh(repo, "git add -A; git commit -q --allow-empty -m next", worktree)
    assert repo.git("show", "mdproto/T1:good.txt") == "good"
    assert set(repo.git("diff", "--name-only", "main", "mdproto/T1").split()) <= {"good.txt", "draft.txt"}


def test_work_survives_and_lands_after_a_run_that_upsets_git(team):
    team.agent(f"[ $RUN = 1 ] && {{ {PRECIOUS}; rm -rf .git; git init -q; exit; }}; {SUBMIT}")
    team.agent("mdproto task approve T1", "PM")
    team.plan(task("T1"))
    team.supervise()
    assert team.read("good.txt") == "good\n"


@pytest.mark.parametrize("look", ["git checkout -q wip", "git checkout -q --detach wip"])
def test_a_branch_that_a_run_only_looked_at_does_not_become_the_tasks(repo, look):
    sh(repo, "git switch -qc wip; touch private; git add -A; git commit -qm wip; git switch -q main")
    worktree = opened(repo)
    sh(repo, f"{look}; echo draft > draft.txt", worktree)
    assert repair(worktree, ZH) is None
    assert sh(repo, "git status -sb", worktree) == "## mdproto/T1\n?? draft.txt\n"
    assert repo.git("rev-parse", "mdproto/T1") == repo.git("rev-parse", "main")


def test_commits_that_a_run_made_on_a_new_branch_become_the_tasks(repo):
    worktree = opened(repo)
    sh(repo, f"git switch -qc feature; {PRECIOUS}", worktree)
    assert repair(worktree, ZH) is None
    assert repo.git("rev-parse", "mdproto/T1") == repo.git("rev-parse", "feature")


def test_a_submission_from_a_renamed_branch_lands(team):
    team.agent(f"git branch -m feature/x; {WORK}")
    team.agent("mdproto task approve T1", "PM")
    team.plan(task("T1"))
    assert kinds(team.supervise(), "landed")[0]["commit"]


def test_notes_written_after_a_stash_are_admitted_and_nothing_is_refused(team):
    seen = f'until grep -q first "{team.root}/{CARDS["Claude1"]}"; do sleep 0.03; done'
    team.agent(f"mdproto note first; {seen}; git stash -q; mdproto note second; mdproto note third; {WORK}")
    team.plan(task("T1"))
    assert not kinds(team.supervise(), "refused")
    notes = [line.split()[-1] for line in team.read(CARDS["Claude1"]).splitlines()[-3:]]
    assert (notes, team.state("T1")) == (["first", "second", "third"], "submitted")


def test_the_pms_changes_are_not_taken_for_the_agents_when_it_merges_them(team):
    team.agent(f"await go; git merge -q --no-edit main; {WORK}")
    team.plan(task("T1"), task("T2", "草稿", "Codex"))
    supervisor = team.background("--until-idle")
    supervisor.until(lambda: team.runs("T1"))
    team.mdproto("task", "dispatch", "T2")
    team.go("go")
    assert supervisor.wait() == 0
    assert (supervisor.events("refused"), team.state("T1")) == ([], "submitted")


def test_work_that_an_agent_merges_into_the_staging_branch_is_reported(team):
    team.agent(f"{PRECIOUS}; git checkout -q test; git merge -q mdproto/T1; git checkout -q mdproto/T1")
    team.git("branch", "test")
    team.plan(task("T1"), land_on="test")
    assert team.git("rev-parse", "--short=12", "test") in kinds(team.supervise(), "unapproved")[0]["message"]
    assert team.state("T1") == "blocked"
