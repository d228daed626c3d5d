"""Worktrees of repositories that use more of git, and what is kept when one goes."""

import shutil

import pytest

from mdproto.git import worktrees
from mdproto.project.project import Project
from mdproto.protocol.vocabulary import ZH
from mdproto.supervisor.worktrees.leftovers import HUGE
from mdproto.supervisor.worktrees.repair import repair
from mdproto.supervisor.worktrees.worktree import Worktree, output_folder
from tests.supervisor.worktrees.making import files_in, kept_folder, opened, retired, sh
from tests.support import BOARD

GIT_CRYPT = shutil.which("git-crypt")


def test_what_git_did_not_take_is_kept_and_what_tools_made_is_not(repo):
    sh(repo, "printf 'lib/\\n.env\\ndist/\\n' > .gitignore; echo 1 > a.txt; git add -A; git commit -qm a")
    sh(repo, "echo pm | tee .env local.ini same.ini")
    worktree = opened(repo, [".env", "*.ini"])
    sh(repo, "mkdir -p src/lib dist; echo work | tee src/lib/x.js dist/x.js .env local.ini a.txt small.txt", worktree)
    sh(repo, "git update-index --assume-unchanged a.txt", worktree)
    with (worktree.path / "huge.log").open("wb") as file:
        file.truncate(HUGE + 1)
    assert files_in(kept_folder(worktree)) == {".env", "huge.log", "local.ini", "src/lib/x.js"}
    assert repo.git("diff", "--name-only", "main", "refs/mdproto/retired/T1").split() == ["a.txt", "small.txt"]


def test_small_output_is_kept_for_a_while_and_wakes_nobody(repo):
    sh(repo, "printf 'build/\\ndist/\\n' > .gitignore; git add -A; git commit -qm a")
    worktree = opened(repo)
    home = output_folder(worktree.home)
    for number in range(10):
        (home / f"10{number}.T0").mkdir(parents=True)
    sh(repo, "mkdir build dist; echo work > build/release.sh", worktree)
    with (worktree.path / "dist/bundle").open("wb") as file:
        file.truncate(HUGE + 1)
    assert retired(worktree) == []
    (folder,) = home.glob("*.T1")
    assert files_in(folder) == {"build/release.sh"}
    assert (len(list(home.iterdir())), (home / "100.T0").exists()) == (10, False)


def test_files_that_git_fails_to_add_are_kept(repo):
    worktree = opened(repo)
    sh(repo, "git config filter.gone.clean false; git config filter.gone.required true")
    sh(repo, "echo '*.bin filter=gone' > .gitattributes; echo work | tee a.bin z.py", worktree)
    assert files_in(kept_folder(worktree)) == {".gitattributes", "a.bin", "z.py"}


def test_line_ends_that_safecrlf_refuses_are_kept(repo):
    repo.git("config", "core.safecrlf", "true")
    worktree = opened(repo)
    sh(repo, "echo '*.txt text eol=lf' > .gitattributes; printf 'work\\r\\n' > a.txt", worktree)
    assert (retired(worktree), repo.git("show", "refs/mdproto/retired/T1:a.txt")) == ([], "work")


def test_a_worktree_that_git_has_forgotten_is_kept_whole(repo):
    worktree = opened(repo)
    sh(repo, "echo work > w.txt", worktree)
    shutil.rmtree(repo.root / ".git/worktrees")
    assert "w.txt" in files_in(kept_folder(Worktree(worktree.home, "T1")))


def test_a_read_only_cache_goes_with_the_worktree(repo):
    worktree = opened(repo)
    sh(repo, "mkdir -p .cache/mod; touch .cache/mod/a; chmod 555 .cache/mod", worktree)
    assert (retired(worktree), worktree.path.exists()) == ([], False)


def test_a_runs_diff_is_bounded(repo):
    sh(repo, "seq 100000 > large; for n in 1 2 3; do seq 200 > small$n; done; git add -A; git commit -qm a")
    patch, is_cut = worktrees.start_of_diff(repo.root, "HEAD~", "HEAD", 2000)
    assert is_cut
    assert len(patch) <= 2000
    assert "b/large differ" in patch


def test_a_merge_takes_in_nothing_of_copy_and_setup_whatever_the_hooks_say(repo):
    sh(repo, "echo 1 | tee lock other; git add -A; git commit -qm a; echo pm > local.ini")
    for name in ("post-checkout", "post-merge", "pre-merge-commit"):
        sh(repo, f"printf '#!/bin/sh\\nexit 1\\n' > .git/hooks/{name}; chmod +x .git/hooks/{name}")
    worktree = opened(repo, ["local.ini"], "echo setup | tee lock other made later")
    sh(repo, "echo work > w.txt", worktree)
    sh(repo, "echo 2 | tee lock later; git add lock later; git commit -qm b")
    worktree.finish_merge(worktree.merge(repo.git("rev-parse", "main")))
    assert repo.git("diff", "--name-only", "main", "mdproto/T1") == "w.txt"
    assert sh(repo, "cat lock later other made", worktree).split() == ["2", "2", "setup", "setup"]


@pytest.mark.parametrize("mode", ["--cone --sparse-index", "--no-cone"])
def test_a_sparse_checkout_has_the_board_and_deletes_nothing(repo, mode):
    sh(repo, f"mkdir in out; touch in/a out/a; git add -A; git commit -qm a; git sparse-checkout set {mode} in")
    worktree = opened(repo)
    assert [(worktree.path / path).exists() for path in (BOARD, "in/a", "out/a")] == [True, True, False]
    sh(repo, 'mkdir new; touch new/a; : > "$(git rev-parse --git-dir)/index"', worktree)
    repair(worktree, ZH)
    assert worktree.repo.paths_between("HEAD", worktree.tree_on_disk()) == ["new/a"]
    assert repo.git("sparse-checkout", "list") == "in"


@pytest.fixture
def library(repo, tmp_path):
    """A submodule with one inside it. Their origins are gone."""
    repo.git("config", "--global", "protocol.file.allow", "always")
    sh(
        repo,
        f"""mkdir {tmp_path}/far; cd {tmp_path}/far; git init -q deep; git init -q lib
        cd deep; echo deep > d; git add -A; git commit -qm 1
        cd ../lib; echo 1 > v; git submodule -q add ../deep; git add -A; git commit -qm 1
        cd '{repo.root}'; git submodule -q add {tmp_path}/far/lib; git submodule -q update --init --recursive
        git config -f .gitmodules submodule.lib.ignore all; git add -A; git commit -qm lib; rm -rf {tmp_path}/far""",
    )


@pytest.mark.usefixtures("library")
def test_submodules_are_checked_out_follow_a_merge_and_are_no_work(repo):
    worktree = opened(repo)
    sh(repo, "cd lib; echo 2 > v; git commit -qam 2; cd ..; git add -f lib; git commit -qm bump")
    worktree.finish_merge(worktree.merge(repo.git("rev-parse", "main")))
    assert sh(repo, "cat lib/v lib/deep/d", worktree).split() == ["2", "deep"]
    assert worktree.left_out(ZH, []) == ([], [])
    assert retired(worktree) == []
    assert not list(worktree.path.parent.iterdir())


@pytest.mark.usefixtures("library")
def test_a_test_sees_a_bump_that_only_the_tasks_worktree_has(repo):
    worktree, scratch = opened(repo), Worktree(Project.at(repo.root), "test")
    sh(repo, "cd lib; echo 2 > v; git commit -qam 2; cd ..; git add -f lib; git commit -qm bump", worktree)
    scratch.open_scratch(repo.git("rev-parse", "mdproto/T1"), [])
    assert (scratch.path / "lib/v").read_text() == "2\n"
    sh(repo, "touch lib/deep/draft", worktree)
    assert worktree.left_out(ZH, []).uncommitted == ["lib"]
    folder = kept_folder(worktree)
    assert repo.git("status", "-s", cwd=folder / "lib/deep") == "?? draft"


@pytest.mark.usefixtures("library")
def test_files_that_git_cannot_see_inside_other_repositories_are_kept(repo):
    sh(repo, "echo '*.local' > ~/ignore; git config --global core.excludesFile ~/ignore")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},absent")
    repo.git("commit", "-qm", "A submodule that this machine lacks")
    worktree = opened(repo)
    written = ["absent/fix.py", "clone/a.local", "lib/deep/a.local"]
    sh(repo, f"git clone -q '{repo.root}' clone; touch {' '.join(written)}", worktree)
    assert worktree.left_out(ZH, []).ignored == written
    assert files_in(kept_folder(worktree)) == set(written)


@pytest.mark.real
def test_git_crypt_is_unlocked(repo):
    sh(repo, f"{GIT_CRYPT} init; echo 'vault filter=git-crypt' > .gitattributes; echo plain > vault")
    repo.commit()
    worktree = opened(repo)
    assert ((worktree.path / "vault").read_text(), retired(worktree)) == ("plain\n", [])
    assert (repo.root / ".git/git-crypt/keys/default").exists()
