"""Verbs on several tasks, and `task approve --all`."""

import os
import pty
import select
import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.cli.submitting import start_a_review, states, submit, three_tasks, verdict
from tests.in_process import run_in_process
from tests.project.verbs.test_table import by_tool
from tests.support import BIN, until


@pytest.fixture
def commits(repo):
    return three_tasks(run_in_process(repo))


def move_the_branch(repo, task_id):
    repo.git("checkout", "-q", f"mdproto/{task_id}")
    repo.write(f"{task_id}.txt", "later\n")
    repo.commit("Later", "Claude1")
    repo.git("checkout", "-q", "main")


def test_several_ids_make_one_commit_and_each_has_its_warnings(repo, commits):
    start = repo.git("rev-parse", "HEAD")
    for key in ("T1", "T2"):
        move_the_branch(repo, key)
    said = repo.json("task", "approve", "T1", "t2")
    assert (said["id"], said["ids"], said["commit"]) == (None, ["T1", "T2"], repo.git("rev-parse", "HEAD"))
    assert [(f["rule"], f["task"]) for f in said["findings"]] == [("later-commits", "T1"), ("later-commits", "T2")]
    assert (states(repo), verdict(repo, "T2")) == (["approved", "approved", "submitted"], "approved")
    assert repo.mdproto("task", "close", "T1", "T2").stdout.startswith("Close T1, T2 (")
    repo.mdproto("task", "dispatch", "T4", "T5")
    subjects = repo.git("log", "--format=%s", f"{start}..").split("\n")
    assert subjects == ["Dispatch T4, T5", "Close T1, T2", "Approve T1, T2"]
    assert repo.json("check", "--range", f"{start}..HEAD")["ok"]


def test_if_one_cannot_move_none_does_and_no_verdict_is_kept(repo, commits):
    head = repo.git("rev-parse", "HEAD")
    for words, code, said in [
        ("approve T1 T4", 1, "T4"),
        ("approve T1 T9", 2, "no task T9"),
        ("approve T1 t1", 2, "T1 is named twice"),
        ("approve T1 T2 --as Claude1", 1, "may not set T2"),
        ("dispatch T4 T2", 1, "T2"),
        (f"approve T1 T2 --seen {commits['T1']}", 2, "one commit for each task"),
        (f"approve T1 T2 --seen {commits['T1']} --seen {commits['T3']}", 1, f"T2 is now {commits['T2']}"),
        ("approve T1 T2 --accept-risk why", 2, "one task at a time"),
        ("approve --all --accept-risk why", 2, "one task at a time"),
        ("approve --all T1", 2, "do not go together"),
        ("approve --all --seen abcd", 2, "do not go together"),
        ("approve --all --as Claude1", 1, "may not set T1"),
        ("approve", 2, "Missing argument"),
        ("close", 2, "Missing argument"),
    ]:
        assert said in repo.mdproto("task", *words.split(), code=code).stderr, words
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain"), verdict(repo, "T1")) == (head, "", "")
    repo.mdproto("task", "approve", "T2", "T1", "--seen", commits["T2"], "--seen", commits["T1"])
    assert states(repo) == ["approved", "approved", "submitted"]


def test_a_tool_takes_ids_and_with_one_id_answers_as_ever(repo, commits):
    assert "Field required" in by_tool(repo, "approve")["error"]
    assert "do not go together" in by_tool(repo, "approve", id="T1", ids=["T2"])["error"]
    assert "one task at a time" in by_tool(repo, "approve", ids=["T1", "T2"], accept_risk="why")["error"]
    assert "commit for 1" in by_tool(repo, "approve", ids=["T1", "T2"], seen=commits["T1"])["error"]
    assert by_tool(repo, "approve", ids=["T1", "T2"], seen=f"{commits['T1']}, {commits['T2']}")["ids"] == ["T1", "T2"]
    assert set(by_tool(repo, "approve", id="T3")) == {"ok", "summary", "id", "commit", "findings"}
    assert by_tool(repo, "dispatch", ids=["T4", "T5"])["ids"] == ["T4", "T5"]
    assert states(repo) == ["approved"] * 3


@pytest.mark.parametrize("words", ["T1 T2", "--all"])
def test_a_reviewer_approves_the_tasks_of_its_run_together(repo, commits, words):
    context = start_a_review(repo, "T1", "T2")
    assert "T3" in repo.mdproto("task", "approve", "T1", "T3", code=1).stderr
    assert "the supervisor will admit it" in repo.mdproto("task", "approve", *words.split()).stdout
    assert [task.state for task in context.remembered().board][:3] == ["approved", "approved", "submitted"]
    assert states(repo) == ["submitted"] * 3


def test_all_prints_what_it_took_with_dependencies_first(repo, commits):
    *rows, summary = repo.mdproto("task", "approve", "--all").stdout.splitlines()
    assert rows == [f"{key}  {commits[key]}  任务 {key}" for key in ("T2", "T3", "T1")]
    assert summary.startswith("Approve T2, T3, T1 (")
    assert (states(repo, "HEAD~"), states(repo)) == (["submitted"] * 3, ["approved"] * 3)
    assert repo.mdproto("task", "approve", "--all").stdout == "Nothing is submitted.\n"
    empty = {"ok": True, "id": None, "commit": None, "findings": [], "ids": [], "approved": [], "skipped": []}
    assert repo.json("task", "approve", "--all") == empty


@contextmanager
def asked_on_a_terminal(repo):
    """What `--all` showed up to its question, and a function that answers it and gives the exit code and the rest."""
    ours, theirs = pty.openpty()
    argv, ends = [BIN / "mdproto", "task", "approve", "--all"], dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process, shown = subprocess.Popen(argv, cwd=repo.root, env=repo.env, **ends), bytearray()

    def screen():
        with suppress(OSError):
            while select.select([ours], [], [], 0)[0]:
                shown.extend(os.read(ours, 4096))
        return shown.decode(errors="replace")

    def answer(typed):
        shown.clear()
        os.write(ours, typed)
        return process.wait(40), screen()

    try:
        until(lambda: "[y/N]" in screen(), explain=screen)
        yield screen(), answer
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def test_on_a_terminal_all_asks_first_and_approves_only_the_commits_it_listed(repo, commits):
    repo.mdproto("task", "reject", "T1", "--reason", "slow")
    move_the_branch(repo, "T3")
    with asked_on_a_terminal(repo) as (shown, answer):
        assert all(text in shown for text in (commits["T2"], commits["T3"], "later-commits"))
        assert answer(b"\n")[0] == 1
    assert states(repo) == ["rejected", "submitted", "submitted"]

    with asked_on_a_terminal(repo) as (_, answer):
        repo.mdproto("task", "reject", "T2", "--reason", "slow")
        again = submit(repo, "T2", text="faster\n")
        repo.edit("- 依赖: T3\n", "")
        repo.commit()
        submit(repo, "T1", text="faster\n")
        code, rest = answer(b"y\n")
    assert (code, states(repo)) == (0, ["submitted", "submitted", "approved"])
    assert f"T2 was not approved: it was submitted again meanwhile, as {again}" in rest
    assert "T1 was not approved: it was submitted after the list was made" in rest
    assert f"T3  {commits['T3']}" in rest
