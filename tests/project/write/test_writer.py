import shutil
import threading

import pytest

from mdproto.errors import Busy
from mdproto.project.actor import THE_PM, Actor
from mdproto.project.project import Project
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import commit_edit
from mdproto.project.write.writer import write
from mdproto.protocol import verbs
from tests.support import BOARD, until

# A git that kills its caller just before, or just after, one of its commands.
FATAL_GIT = """#!/bin/sh
[ "$3 before" = "$DIE" ] && kill -9 $PPID && exit 1
"{git}" "$@"; code=$?
[ "$3 after" = "$DIE" ] && kill -9 $PPID
exit $code
"""


def codex(repo):
    return Verbs(Project.at(repo.root), Actor(("Codex",)))


def changed_lines(repo, *options):
    lines = repo.git("diff", "-U0", *options).split("\n")
    return [line for line in lines if line.startswith("+") and not line.startswith("+++")]


def pend_edits(repo):
    repo.write("staged.txt", "staged\n")
    repo.edit("登录接口", "登录")
    repo.git("add", "-A")
    repo.edit("评论方案", "评论")


def assert_still_pending(repo):
    assert changed_lines(repo, "--cached") == ["+staged", "+### T110 · 登录"]
    assert changed_lines(repo) == ["+### T113 · 评论"]
    assert repo.git("ls-files", "--others", "--exclude-standard") == ""


def test_pending_and_staged_edits_stay_as_they_were(repo):
    pend_edits(repo)
    codex(repo).claim("T111")
    assert changed_lines(repo, "HEAD~", "HEAD") == ["+- 状态: 进行中"]
    assert_still_pending(repo)


@pytest.mark.parametrize("staged_only", [False, True])
def test_pending_edits_in_the_same_task_refuse_the_verb_and_name_their_writer(repo, staged_only):
    original = repo.read()
    repo.edit("文章列表接口", "文章")
    if staged_only:
        repo.git("add", "-A")
        repo.write(BOARD, original)
    with pytest.raises(Busy, match="T111 has uncommitted edits by PM"):
        codex(repo).claim("T111")


@pytest.mark.parametrize(
    ("moment", "notes"),
    [("update-ref before", 0), ("update-ref after", 1), ("update-index before", 1), ("update-index after", 1)],
)
def test_a_writer_killed_at_any_step_is_finished_by_the_next(repo, tmp_path, moment, notes):
    pend_edits(repo)
    git = tmp_path / "git"
    git.write_text(FATAL_GIT.format(git=shutil.which("git")))
    git.chmod(0o755)
    env = {"PATH": f"{tmp_path}:{repo.env['PATH']}", "DIE": moment}
    repo.mdproto("note", "only once", "--task", "T111", "--as", "Codex", env=env, code=-9)
    if moment == "update-ref after":
        repo.write("协作/.任务板.md.0123abcd.tmp", "the draft of a file that was never renamed")
    codex(repo).claim("T111")
    assert (repo.read().count("only once"), repo.git("show", f"HEAD:{BOARD}").count("only once")) == (notes, notes)
    assert_still_pending(repo)


def test_a_locked_index_is_waited_for_and_then_reported(repo):
    lock, project = repo.root / ".git/index.lock", Project.at(repo.root)
    lock.touch()
    with pytest.raises(Busy, match=r"index\.lock"):
        write(project, lambda w: commit_edit(w, THE_PM, lambda b: verbs.append(b, "T111", "note", "x")), patience=0)
    assert repo.git("rev-list", "--count", "HEAD") == "1"
    threading.Timer(0.3, lock.unlink).start()
    codex(repo).claim("T111")
    assert repo.git("status", "--porcelain") == ""


def test_a_commit_made_by_hand_in_the_meantime_is_kept(repo):
    heads = []

    def plan(before):
        if not heads:
            repo.edit("评论方案", "评论")
            heads.append(repo.commit())
        return verbs.append(before, "T111", "note", "mine")

    codex(repo).perform(plan)
    assert (repo.git("rev-parse", "HEAD~"), repo.git("status", "--porcelain")) == (heads[0], "")


def test_a_save_that_is_under_way_is_not_cut_off(repo):
    data, project = repo.read().replace("评论方案", "评论").encode(), Project.at(repo.root)
    start = repo.git("rev-parse", "HEAD")

    def admit(writer):
        writer.commit(verbs.append(writer.before, "T111", "note", "admitted").after, "Admit")

    with (repo.root / BOARD).open("wb", buffering=0) as file:
        file.write(data[: data.index(b"posts")])
        thread = threading.Thread(target=write, args=(project, admit))
        thread.start()
        until(lambda: project.repo.head() != start)
        file.write(data[data.index(b"posts") :])
    thread.join()
    assert "### T113 · 评论\n" in repo.read()


def test_with_autocrlf_the_disk_keeps_crlf_and_the_commit_lf(repo):
    repo.git("config", "core.autocrlf", "true")
    shutil.rmtree(repo.root / "协作")
    repo.git("restore", ".")
    repo.git("config", "core.safecrlf", "true")
    codex(repo).submit("T111", "passed")
    Verbs(Project.at(repo.root), THE_PM).stop("Codex", "lunch")
    assert repo.read().count("\n") == repo.read().count("\r\n")
    assert repo.git("grep", "-c", "\r", "HEAD", code=1) == ""
    assert (repo.state("T111"), repo.git("status", "--porcelain")) == ("submitted", "")


@pytest.mark.parametrize(
    "setup",
    ["init -q --object-format=sha256", "update-index --index-version 4", "update-index --split-index", "switch -qd"],
)
def test_other_kinds_of_repository_work_alike(repo, setup):
    if setup.startswith("init"):
        shutil.rmtree(repo.root / ".git")
    repo.git(*setup.split())
    repo.commit()
    pend_edits(repo)
    codex(repo).submit("T111", "passed")
    assert repo.state("T111", "HEAD") == "submitted"
    assert_still_pending(repo)


def test_a_machine_with_no_git_identity_still_commits(repo):
    repo.git("config", "--global", "--remove-section", "user")
    repo.git("config", "user.useConfigOnly", "true")
    assert codex(repo).claim("T111").commit
