"""What goes into a task's worktree, and what must not go with it."""

from pathlib import Path

import pytest

from tests.supervisor.team import SUBMIT, WORK, kinds
from tests.supervisor.worktrees.making import kept_folder, opened, retired, sh
from tests.support import OVERVIEW, task

SCAFFOLD = "git init -q app; echo precious > app/main.js"
COMMIT_INSIDE = "git -C app add .; git -C app commit -qm scaffold"


def test_a_nested_repository_is_refused_and_its_files_land_once_it_is_mended(team):
    repair = "rm -rf app/.git; git rm -q --cached app"
    team.agent(f"if [ $RUN = 1 ]; then {SCAFFOLD}; {COMMIT_INSIDE}; else {repair}; fi; {SUBMIT}")
    team.plan(task("T1"))
    team.supervise()
    assert "nested-repository" in team.prompt("T1", 2)
    team.mdproto("task", "approve", "T1")
    assert not kinds(team.supervise(), "kept")
    assert team.read("app/main.js") == "precious\n"


def test_a_nested_repository_outlives_a_cancelled_task(team):
    team.agent(f"{SCAFFOLD}; mdproto task ask T1 'what now?'")
    team.plan(task("T1"))
    team.supervise()
    team.mdproto("task", "cancel", "T1", "--reason", "no")
    folder = Path(kinds(team.supervise(), "kept")[0]["message"].partition("kept in ")[2])
    assert (folder / "app/main.js").read_text() == "precious\n"


def test_a_nested_repository_that_was_staged_is_kept(repo):
    worktree = opened(repo)
    sh(repo, f"{SCAFFOLD}; {COMMIT_INSIDE}; git add -A", worktree)
    assert (kept_folder(worktree) / "app/main.js").read_text() == "precious\n"


@pytest.fixture
def library(repo, tmp_path):
    repo.git("config", "--global", "protocol.file.allow", "always")
    repo.git("init", "-q", tmp_path / "library")
    repo.git("commit", "-q", "--allow-empty", "-m", "Start", cwd=tmp_path / "library")
    repo.git("submodule", "-q", "add", tmp_path / "library", "app")
    repo.commit()


@pytest.mark.usefixtures("library")
def test_a_commit_in_a_submodule_can_be_checked_out_after_the_landing(team):
    team.agent(f"echo precious > app/main.js; {COMMIT_INSIDE}; {WORK}")
    team.plan(task("T1"), setup=["git", "submodule", "update", "--init"])
    team.supervise()
    team.mdproto("task", "approve", "T1")
    events = team.supervise()
    team.git("submodule", "update", "--no-fetch")
    assert (team.worktree("T1"), len(kinds(events, "landed"))) == (None, 1)
    assert ((team.root / "app/main.js").exists(), len(kinds(events, "kept"))) == (True, 1)


@pytest.mark.usefixtures("library")
def test_a_submodule_that_only_setup_touched_is_not_kept(repo):
    worktree = opened(repo, setup="git submodule update --init")
    sh(repo, "touch w.txt; git add -A; git commit -qm work", worktree)
    assert (retired(worktree), worktree.path.exists()) == ([], False)


@pytest.mark.usefixtures("library")
def test_a_side_branch_in_a_submodule_and_a_worktree_inside_keep_their_commits(repo):
    worktree = opened(repo, setup="git submodule update --init")
    work = f"""git -C app switch -qc fix; echo precious > app/main.js; {COMMIT_INSIDE}; git submodule update
        git worktree add -q --detach old; git -C old commit -q --allow-empty -m aside"""
    sh(repo, work, worktree)
    kept = kept_folder(worktree)
    repo.git("worktree", "prune")
    assert repo.git("show", "fix:main.js", cwd=kept / "app") == "precious"
    assert repo.git("log", "-1", "--format=%s", cwd=kept / "old") == "aside"


def test_a_setup_that_is_added_later_leaves_the_agents_uncommitted_work(team):
    team.write("a.txt", "1\n2\n3\n4\n5\n")
    team.agent(f"[ $RUN = 2 ] && {{ {WORK}; exit; }}; echo 6 >> a.txt; mdproto task ask T1 'what now?'")
    team.plan(task("T1"))
    team.supervise()
    team.edit("settle:", 'setup: ["true"]\nsettle:', OVERVIEW)
    team.edit("1", "one", "a.txt")
    team.commit()
    team.mdproto("task", "unblock", "T1")
    team.supervise()
    assert (team.worktree("T1") / "a.txt").read_text() == "one\n2\n3\n4\n5\n6\n"


def test_after_a_failed_setup_a_mended_copy_and_a_newly_named_one_are_copied(team):
    team.write(".gitignore", ".env*\n")
    team.write(".env", "BAD\n")
    team.write(".env.more", "A=1\n")
    team.agent(WORK)
    team.plan(task("T1"), copy=[".env"], setup=["sh", "-ec", "grep GOOD .env; test -e .env.more"])
    team.supervise()
    assert team.state("T1") == "blocked"
    team.write(".env", "GOOD\n")
    team.edit('[".env"]', "[.env, .env.more]", OVERVIEW)
    team.commit()
    team.mdproto("task", "unblock", "T1")
    team.supervise()
    assert team.state("T1") == "submitted"


def test_a_setup_that_was_mended_on_the_branch_is_the_one_that_runs_next(team):
    team.write("lock.txt", "broken\n")
    team.agent(WORK)
    team.plan(task("T1"), setup=["sh", "-c", "grep -q good lock.txt || { echo half >> lock.txt; exit 1; }"])
    team.supervise()
    assert team.state("T1") == "blocked"
    team.write("lock.txt", "good\n")
    team.commit()
    team.mdproto("task", "unblock", "T1")
    team.supervise()
    assert (team.state("T1"), team.json("task", "review", "T1")["paths"]) == ("submitted", ["T1.txt"])


def test_links_in_a_copied_folder_stay_links(repo):
    repo.write(".gitignore", "modules\n.env*\n")
    repo.write("modules/.store/tool/cli.js", "run\n")
    repo.write(".env.local", "A=1\n")
    (repo.root.parent / "outside").write_text("far\n")
    links = {"modules/tool": ".store/tool", "modules/far": "../../outside", ".env": ".env.local"}
    for path, target in links.items():
        (repo.root / path).symlink_to(target)
    folder = opened(repo, ["modules", ".env"]).path
    assert (folder / "modules/tool").readlink() == Path(".store/tool")
    assert [(folder / path).read_text() for path in ("modules/tool/cli.js", "modules/far", ".env")] == [
        "run\n",
        "far\n",
        "A=1\n",
    ]
