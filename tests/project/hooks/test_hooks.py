import os
import shutil
import sys
from pathlib import Path

import pytest

from mdproto.project.hooks import installer, scripts
from mdproto.project.project import Project
from tests.project.commits import git_as, move_t111, script, trailer
from tests.support import BIN, Repo

MANIFEST = Path(__file__).parents[3] / ".pre-commit-hooks.yaml"


def files_under(folder):
    return {p: os.readlink(p) if p.is_symlink() else p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def problems(repo):
    return [problem.message for problem in installer.problems(Project.at(repo.root))]


def assert_guarded(repo, **options):
    move_t111(repo, "通过")
    assert "pm-only" in git_as(repo, "Codex", "commit", "-am", "x", code=1, **options)
    repo.edit("通过", "进行中")
    git_as(repo, "Codex", "commit", "-am", "x", **options)
    assert trailer(repo) == "Codex"


def test_an_earlier_hook_still_runs_as_itself_and_uninstall_restores_everything(repo):
    script(repo, ".git/hooks/pre-commit", '. "$(dirname "$0")/shared.sh"')
    repo.write(".git/hooks/shared.sh", 'basename "$0" >>ran; test ! -e veto')
    repo.write(".git/info/attributes", "*.png binary\n")
    before = files_under(repo.root / ".git")
    assert len(problems(repo)) == 3
    for _ in range(2):
        assert "pre-commit hook is kept" in repo.mdproto("hook", "install").stdout
    assert problems(repo) == []
    repo.mdproto("hook", "uninstall")
    assert files_under(repo.root / ".git") == before
    installer.install(Project.at(repo.root))
    assert_guarded(repo)
    assert repo.read("ran") == "pre-commit\n" * 2
    repo.write("veto", "")
    repo.git("commit", "--allow-empty", "-m", "x", code=1)


def test_a_linked_worktree_is_guarded_from_a_client_with_no_mdproto_on_its_path(repo):
    linked = Repo(repo.root.parent / "另一个 tree", repo.env)
    repo.git("worktree", "add", "-qb", "linked", linked.root)
    linked.mdproto("hook", "install")
    assert_guarded(linked, env={"PATH": repo.env["PATH"].replace(f"{BIN}:", "")})


def test_a_hook_whose_mdproto_is_gone_uses_the_path_or_says_what_to_do(repo, monkeypatch):
    monkeypatch.setattr(scripts, "_installed", lambda: ["/gone/it's 100%/mdproto"])
    installer.install(Project.at(repo.root))
    assert "which is gone" in problems(repo)[0]
    repo.git("commit", "--allow-empty", "-m", "x")
    assert trailer(repo) == "PM"
    bare_path = {"PATH": repo.env["PATH"].replace(f"{BIN}:", "")}
    said = repo.run("git", "commit", "--allow-empty", "-m", "x", env=bare_path, code=1).output
    assert "/gone/it's 100%/mdproto" in said
    assert "mdproto hook install" in said


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_a_tracked_or_global_hooks_folder_is_left_alone_and_still_runs(repo, scope):
    folder = ".husky" if scope == "--local" else str(repo.root / "everyone")
    for name in ("pre-commit", "post-commit"):
        script(repo, f"{folder}/{name}", f"echo {name} >>.git/ran")
    repo.commit()
    repo.git("config", scope, "core.hooksPath", folder)
    config = repo.read(".git/config")
    for _ in range(2):
        installer.install(Project.at(repo.root))
    repo.git("config", scope, "core.hooksPath", folder)  # as husky does at each `npm install`
    assert repo.git("status", "--porcelain") == ""
    assert problems(repo) == []
    assert_guarded(repo)
    assert repo.read(".git/ran").split() == ["pre-commit", "pre-commit", "post-commit"]
    installer.uninstall(Project.at(repo.root))
    assert repo.read(".git/config") == config


def test_a_relative_hooks_path_covers_linked_worktrees_and_survives_a_move(repo):
    repo.git("config", "core.hooksPath", ".husky/_")
    installer.install(Project.at(repo.root))
    linked = Repo(repo.root.parent / "linked", repo.env)
    repo.git("worktree", "add", "-qb", "linked", linked.root)
    git_as(linked, "Codex", "commit", "--allow-empty", "-m", "x")
    assert trailer(linked) == "Codex"
    moved = Repo(repo.root.rename(repo.root.parent / "moved [1]"), repo.env)
    assert moved.git("config", "core.hooksPath") == ".husky/_"
    assert "git does not run mdproto's pre-commit hook" in problems(moved)
    installer.install(Project.at(moved.root))
    assert problems(moved) == []


def test_the_pre_commit_framework_runs_the_hooks_of_our_manifest(repo):
    # The framework would build an environment from the network. All else is the manifest as it ships.
    source = Repo(repo.root.parent / "source", repo.env)
    source.write(MANIFEST.name, MANIFEST.read_text().replace("language: python", "language: system"))
    source.git("init", "-q")
    config = f"repos:\n- repo: {source.root}\n  rev: {source.commit()}\n  hooks:\n"
    repo.write(".pre-commit-config.yaml", f"{config}  - id: mdproto-check\n  - id: mdproto-sign\n")
    repo.commit()
    repo.run(sys.executable, "-m", "pre_commit", "validate-manifest", MANIFEST)
    repo.run(sys.executable, "-m", "pre_commit", "install", "-t", "pre-commit", "-t", "commit-msg")
    assert_guarded(repo)
    assert problems(repo) == ["the merge driver for the board is not set up"]


@pytest.mark.parametrize("ours_first", [True, False])
def test_our_hook_and_the_frameworks_share_a_repository_in_either_order(repo, ours_first):
    repo.write(".pre-commit-config.yaml", "repos: []\n")
    repo.commit()
    project = Project.at(repo.root)
    if ours_first:
        installer.install(project)
    repo.run(sys.executable, "-m", "pre_commit", "install")
    installer.install(project)
    move_t111(repo, "通过")
    assert git_as(repo, "Codex", "commit", "-am", "x", code=1).count("pm-only") == 1
    installer.uninstall(project)
    assert [path.name for path in repo.root.glob(".git/hooks*/*") if path.suffix != ".sample"] == ["pre-commit"]


def test_outside_a_repository_install_says_so(repo):
    assert "not a bare repository" in repo.mdproto("hook", "install", "--server", code=2).stderr
    shutil.rmtree(repo.root / ".git")
    assert "not in a git checkout" in repo.mdproto("hook", "install", code=2).stderr
