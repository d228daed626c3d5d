"""Agents do to their worktree whatever git allows."""

import pytest

from tests.supervisor.team import SUBMIT, WORK, kinds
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
def test_work_survives_and_lands_after_a_run_that_upsets_git(team, accident):
    team.agent(f"[ $RUN = 1 ] && {{ {PRECIOUS}; {accident}; exit; }}; {SUBMIT}")
    team.agent("mdproto task approve T1", "PM")
    team.plan(task("T1"))
    team.supervise()
    assert team.read("good.txt") == "good\n"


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
