"""A test's environment is used again, and only when `setup` would make the same one."""

import pytest

from mdproto.project.project import Project
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.environment import tracing
from mdproto.supervisor.runs import reuse
from mdproto.supervisor.runs.retest import retest
from tests.supervisor.team import WORK
from tests.support import task

INSTALL = 'echo >> "$HOME/out/setups"; mkdir node_modules; cat deps > node_modules/dep'


@pytest.fixture
def project(team):
    if not tracing.begin(team.out, team.out).sees_reads:
        pytest.skip("this disk keeps no access times")
    for path in ("deps", "src/a", "package-lock.json", ".env"):
        team.write(path, "1\n")
    team.write(".gitignore", ".env\nnode_modules\n")
    return Project.at(team.root)


def setups_after(team, project, changed=None):
    """Test the tip, which has to pass."""
    if changed:
        team.write(changed, "changed\n")
        team.git("add", "-A")
        team.git("commit", "-qm", "Change", "--allow-empty")
    run = retest(Checkout(project, dry=True), "T1", "Claude1", project.repo.head())
    assert run.result.outcome.kind == "finished", run.edits.refusals
    return (team.out / "setups").read_text().count("\n")


def test_it_is_reused_until_something_that_setup_depends_on_changes(team, project):
    accept = "cmp deps node_modules/dep && for f in left node_modules/left; do test ! -e $f && touch $f || exit; done"
    team.plan(task("T1"), setup=INSTALL, accept=accept, copy=[".env"])
    changes = (None, "src/a", "src/new", "deps", "package-lock.json", ".env")
    assert [setups_after(team, project, path) for path in changes] == [1, 1, 1, 2, 3, 4]
    assert team.git("worktree", "list").count("\n") == 0


@pytest.mark.parametrize("build", ["cat src/* > built", "git show HEAD:src/a > built"])
def test_a_build_of_an_earlier_commit_is_not_reused(team, project, build):
    team.plan(task("T1"), setup=f"{INSTALL}; {build}", accept="cmp built src/a")
    assert [setups_after(team, project, path) for path in (None, None, "src/a")] == [1, 1, 2]


@pytest.mark.parametrize(
    ("step", "setups"),
    [
        ("ls src > node_modules/names", [1, 1, 2]),  # as an editable install does
        ("cat src/*.py > node_modules/copy", [1, 2, 3]),
        ("ls src > index", [1, 2, 3]),
    ],
)
def test_a_new_module_is_no_reason_to_install_again_unless_setup_used_its_neighbours(team, project, step, setups):
    team.write("src/old.py", "old\n")
    team.plan(task("T1"), setup=f"{INSTALL}; {step}", accept="true")
    assert [setups_after(team, project, path) for path in (".env", "src/new.py", "src/__init__.py")] == setups


def test_an_environment_that_a_test_changed_is_not_reused(team, project):
    team.plan(task("T1"), setup=INSTALL, accept="cmp deps node_modules/dep && echo 2 > node_modules/dep")
    assert [setups_after(team, project), setups_after(team, project)] == [1, 2]


def test_tests_at_once_get_a_worktree_each_and_nothing_is_kept_once_all_has_landed(team, project):
    accept = 'echo "$PWD" >> "$HOME/out/places"; until [ $(wc -l < "$HOME/out/places") -ge 2 ]; do sleep 0.03; done'
    team.agent(WORK)
    team.agent(WORK, "Claude2")
    team.plan(task("T1"), task("T2", "待领取", "Claude2"), setup=INSTALL, accept=accept)
    team.supervise()
    assert len(set((team.out / "places").read_text().splitlines())) == 2
    assert any(cached.holds() for cached in reuse.CachedEnvironment.all(project))
    for key in ("T1", "T2"):
        team.mdproto("task", "approve", key)
    team.supervise()
    assert (team.out / "setups").read_text().count("\n") == 4  # two tasks and two tests, but not the full suite
    assert not any(
        cached.folder.exists() or cached.worktree.exists() for cached in reuse.CachedEnvironment.all(project)
    )
