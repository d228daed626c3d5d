"""Each real CLI's shell finds the run's own `git`."""

import pytest

from tests.agents.steps import Shell
from tests.agents.team import SUBMIT, Team

pytestmark = pytest.mark.agents


def test_a_run_has_its_own_stash_and_leaves_other_branches_alone(cli, scratch, model):
    team = Team(cli, scratch)
    model.script(
        team.writes("web/a.md", "work\n"),
        Shell("git add -A && git stash && git stash list && git stash pop"),
        Shell("git update-ref refs/heads/main HEAD~"),
        *SUBMIT,
    )
    supervisor = team.until_idle()
    assert "stash@{0}: WIP on mdproto/T1" in model.turns[2]
    assert "mdproto refused" in model.turns[3]
    assert team.git("show", "mdproto/T1:web/a.md") == "work"
    assert not team.git("for-each-ref", "refs/stash", "refs/mdproto/stashes")
    assert not supervisor.events("overstepped")
