import os
import shutil
from pathlib import Path

import pytest

from tests.support import CARDS, OVERVIEW


@pytest.fixture
def project(repo):
    repo.mdproto("hook", "install")
    return repo


def wrong(repo, **options):
    report = repo.json("doctor", code=1, **options)
    assert not report["ok"]
    found = [check for check in report["checks"] if check["status"] == "error"]
    assert all(check["fix"] for check in found)
    return found


def apply_fixes(repo, found):
    for check in found:
        repo.run("sh", "-c", check["fix"].split("`")[1])


def test_a_sound_project_passes_every_check(project):
    checks = project.json("doctor")["checks"]
    names = ["git", "files", "hook", "role", "settings", "runners", "worktrees", "index"]
    assert [(check["check"], check["status"]) for check in checks] == [(name, "ok") for name in names]


def test_each_printed_fix_mends_its_fault(repo, tmp_path):
    repo.git("config", "--unset", "mdproto.role")
    repo.write(OVERVIEW, "---\nland_on: staging\n---\n" + repo.read(OVERVIEW))
    repo.commit()
    for name in ("T110", "T111", "T112", "T99"):
        repo.git("worktree", "add", "-q", "-b", f"mdproto/{name}", tmp_path / f"work {name}")
    repo.git("worktree", "add", "-q", "-b", "mine", tmp_path / "mine")
    shutil.rmtree(tmp_path / "mine")
    shutil.rmtree(tmp_path / "work T111")
    lock = repo.root / ".git" / "index.lock"
    lock.touch()
    os.utime(lock, (0, 0))

    found = wrong(repo)
    assert {check["check"] for check in found} == {"hook", "role", "settings", "worktrees", "index"}
    # T110 is done but has not landed, T112 is in progress, and `mine` is no task's.
    stale = [check["message"] for check in found if check["check"] == "worktrees"]
    assert len(stale) == 2
    assert "T111 is gone" in stale[0]
    assert "T99 is over" in stale[1]
    apply_fixes(repo, found)
    repo.mdproto("doctor")


def test_a_new_index_lock_is_only_a_warning(project):
    (project.root / ".git" / "index.lock").touch()
    assert project.json("doctor")["checks"][-1]["status"] == "warning"


def test_it_names_a_bad_setting_a_missing_runner_and_a_missing_key(project):
    matters = {"Claude1": "timeout: soon", "Claude2": "runner: opencode", "Codex": "runner: codex\nenv: [MY_KEY]"}
    for role, matter in matters.items():
        project.write(CARDS[role], f"---\n{matter}\n---\n" + project.read(CARDS[role]))
    setting, runner, key = (check["message"] for check in wrong(project))
    assert setting.startswith(f"{CARDS['Claude1']}:2: setting `timeout`")
    assert runner.startswith("Claude2: opencode is not installed")
    assert "MY_KEY" in key


def test_it_names_an_old_git_and_a_folder_that_is_no_project(folder, tmp_path):
    assert "mdproto init" in wrong(folder)[0]["fix"]
    old = Path(tmp_path, "git")
    old.write_text("#!/bin/sh\necho 'git version 2.37.1 (Apple Git-137.1)'\n")
    old.chmod(0o755)
    assert wrong(folder, env={"PATH": str(tmp_path)})[0]["message"] == "git 2.37.1 is too old"
