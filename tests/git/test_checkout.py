"""A landing in a checkout that holds things which git does not show."""

import os
import shutil
import subprocess

import pytest

from mdproto.errors import Busy, Problem
from mdproto.git import checkout, patches, worktrees
from mdproto.project.actor import Actor
from mdproto.project.project import Project
from mdproto.project.verbs.operations import Verbs
from mdproto.project.write.writer import write
from tests.support import BOARD, until

START = "mkdir config; echo 1 | tee app config/default; printf 'data/\\n*.local\\nout\\n' > .gitignore"
FILE_URLS = "git -c protocol.file.allow=always"


def sh(repo, script, cwd=None):
    return repo.run("sh", "-ec", script, cwd=cwd).stdout.strip()


@pytest.fixture
def code(repo):
    sh(repo, START)
    repo.commit()
    return repo


def work(repo, script):
    """A commit on top of HEAD, made in another worktree."""
    side = repo.root.with_name("side")
    repo.git("worktree", "add", "-qd", side)
    return sh(repo, f"{{ {script}; }} >&2; git add -Af; git commit -qm work; git rev-parse HEAD", side)


def land(repo, commit):
    write(Project.at(repo.root), lambda writer: writer.advance(commit, "land"), patience=0)


def everything(repo):
    return sh(repo, "git rev-parse HEAD; git ls-files -sv; find . -path ./.git -prune -o -type f -exec cksum {} +")


@pytest.mark.parametrize(
    ("theirs", "mine", "named"),
    [
        ("ln -s /nowhere data", "mkdir -p data/db; echo mine > data/db/x", "data/db/x"),
        ("git mv config settings; ln -s settings config", "echo mine > config/db.local", "config/db.local"),
        ("mkdir out; echo x > out/keep", "echo mine > out", "out"),
        ("mkdir out; echo x > out/keep", "ln -s config out", "out"),
        ("echo 2 > app", "git update-index --assume-unchanged app; echo mine > app", "app"),
        ("rm app", "git update-index --skip-worktree app; echo mine > app", "app"),
        ("rm config/default", "mv config data; ln -s data config", "config/default"),
        ("mkdir data; echo x > data/new", "git init -q data", "data"),
        ("echo x > new", "mkdir new; echo mine > new/staged; git add new; rm -r new", "new/staged"),
        ("echo 2 > app", "echo mine > app; git add app; echo 1 > app", "app"),
    ],
)
def test_a_landing_waits_for_whatever_it_would_cost(code, theirs, mine, named):
    commit = work(code, theirs)
    sh(code, mine)
    before = everything(code)
    with pytest.raises(Busy, match=f"uncommitted work in {named}$"):
        land(code, commit)
    assert everything(code) == before


def test_swaps_links_modes_and_attributes_land_as_git_would_write_them(code):
    swaps = "rm -r app config; mkdir app; echo 2 | tee config app/inner run.bat; chmod +x config; ln -s config link"
    commit = work(code, f"{swaps}; echo '*.bat eol=crlf' > .gitattributes; echo more >> .gitignore")
    sh(code, "mkdir config/empty; git update-index --assume-unchanged .gitignore")
    land(code, commit)
    assert (code.git("status", "--porcelain"), code.git("ls-files", "-v", ".gitignore")) == ("", "h .gitignore")
    assert (code.read("run.bat"), code.read("link"), code.read(".gitignore")[-5:]) == ("2\r\n", "2\n", "more\n")


def test_files_that_cannot_be_written_leave_everything_as_it_was(code):
    sh(code, "echo 'zebra filter=own' > .gitattributes")
    code.commit()
    commit = work(code, "echo 2 | tee app zebra")
    sh(code, "git config filter.own.required true; git config filter.own.clean cat; git config filter.own.smudge ./out")
    before = everything(code)
    with pytest.raises(Busy, match=r"cannot be written.*zebra"):
        land(code, commit)
    assert everything(code) == before
    sh(code, "printf '#!/bin/sh\\ncat' > out; chmod +x out")
    land(code, commit)
    assert (code.read("zebra"), code.git("status", "--porcelain")) == ("2\n", "")


def test_an_interrupted_landing_is_finished_around_what_was_edited_since(code, monkeypatch, capsys):
    commit = work(code, "echo 2 | tee app config/default last")
    rename = checkout._rename

    def die_after_one(source, target):
        rename(source, target)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(checkout, "_rename", die_after_one)
        land(code, commit)
    code.write("config/default", "mine\n")
    write(Project.at(code.root), lambda writer: None)
    assert [code.read(path) for path in ("app", "config/default", "last")] == ["2\n", "mine\n", "2\n"]
    assert code.git("status", "--porcelain") == "M config/default"
    assert "config/default in" in capsys.readouterr().err


def test_nothing_is_written_while_a_commit_runs_its_hooks(code):
    commit = work(code, "echo 2 > app")
    code.write(".git/hooks/pre-commit", "#!/bin/sh\ntouch .git/in-hook\nread -r _ < .git/go\n")
    (code.root / ".git/hooks/pre-commit").chmod(0o755)
    os.mkfifo(code.root / ".git/go")
    with subprocess.Popen(["git", "commit", "-qm", "Mine", "--allow-empty"], cwd=code.root) as mine:
        try:
            until((code.root / ".git/in-hook").exists)
            with pytest.raises(Busy, match="`git commit` is running"):
                land(code, commit)
            with pytest.raises(Busy, match="`git commit` is running"):
                write(Project.at(code.root), lambda w: w.commit(w.before.replace({BOARD: "x\n"}), "x"), patience=0)
        finally:
            code.write(".git/go", "\n")
    assert mine.returncode == 0


@pytest.mark.parametrize("kind", ["--sparse-index 协作 进度 src", "--no-cone /协作/ /进度/ /src/"])
def test_what_lands_outside_a_sparse_checkout_stays_outside(code, kind):
    commit = work(code, "mkdir src docs; echo 2 | tee config/default src/new docs/new")
    code.git("sparse-checkout", "set", *kind.split())
    land(code, commit)
    assert [(code.root / path).exists() for path in ("src/new", "docs", "config")] == [True, False, False]
    assert (code.git("status", "--porcelain"), code.git("diff", "HEAD")) == ("", "")


def test_a_verb_does_not_write_a_board_that_the_checkout_leaves_out(code):
    code.git("sparse-checkout", "set", "config")
    with pytest.raises(Problem):
        Verbs(Project.at(code.root), Actor(("Codex",))).claim("T111")
    assert code.git("status", "--porcelain") == ""


@pytest.mark.parametrize("edited", [False, True])
def test_a_submodule_follows_its_bump_unless_that_costs_work(code, capsys, edited):
    sh(code, "git init -q ../lib; cd ../lib; echo 1 > f; git add f; git commit -qm one")
    sh(code, f"{FILE_URLS} submodule add -q ../lib; git commit -qm lib")
    commit = work(code, f"{FILE_URLS} submodule update --init; echo 2 > lib/f; git -C lib commit -qam two")
    if edited:
        code.write("lib/f", "mine\n")
    land(code, commit)
    assert (code.read("lib/f"), code.git("status", "--porcelain")) == (("mine\n", "M lib") if edited else ("2\n", ""))
    assert ("git submodule update --recursive -- lib" in capsys.readouterr().err) == edited


def test_a_submodule_is_not_replaced_by_a_folder_while_it_has_contents(code):
    sh(code, f"git init -q ../lib; git -C ../lib commit -qm one --allow-empty; {FILE_URLS} submodule add -q ../lib")
    code.commit()
    commit = work(code, "git rm -q lib; mkdir lib; echo x > lib/f")
    with pytest.raises(Busy, match=r"uncommitted work in lib$"):
        land(code, commit)
    shutil.rmtree(code.root / "lib")
    land(code, commit)
    assert (code.read("lib/f"), code.git("status", "--porcelain")) == ("x\n", "")


def test_a_branch_that_is_being_rebased_in_another_worktree_is_not_moved(code):
    side, git = code.root.with_name("side"), Project.at(code.root).code
    code.git("worktree", "add", "-qb", "staging", side)
    sh(code, "! git rebase -q --exec false HEAD~", side)
    with pytest.raises(Busy, match="staging is being rebased"):
        worktrees.checkout_of(git, "refs/heads/staging")
    sh(code, "git rebase --abort", side)
    assert worktrees.checkout_of(git, "refs/heads/staging") == side


def test_a_diff_is_read_where_git_finds_no_bare_repository_by_itself(code):
    code.git("config", "--global", "safe.bareRepository", "explicit")
    commit = work(code, "echo new > new.txt")
    assert "+new" in patches.diff(Project.at(code.root).code, "HEAD", commit)


def test_a_landing_refreshes_only_its_own_files_in_the_index(code):
    commit = work(code, "echo 2 > app")
    os.utime(code.root / BOARD, (1, 1))
    land(code, commit)
    assert code.git("-c", "core.quotePath=false", "diff-files", "--name-only") == BOARD
