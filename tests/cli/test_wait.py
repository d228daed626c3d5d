import json

import pytest

from mdproto.project.run_context import RunContext
from mdproto.protocol.facts import Run
from tests.support import BOARD, CARDS, OVERVIEW, board, task


def ids(outcome):
    return [row["id"] for row in outcome["tasks"]]


def waiting(repo, role):
    """A `wait` that has been shown to have nothing yet."""
    process = repo.start("wait", "--as", role, "--json")
    assert repo.json("wait", "--as", role, "--timeout", "0.2", code=1)["result"] == "timeout"
    assert process.process.poll() is None
    return process


def outcome_of(process):
    assert process.wait() == 0
    return json.loads(process.output)


def test_work_comes_in_the_order_to_take_it_and_hindered_tasks_are_left_out(repo):
    tasks = [
        task("T1"),
        task("T2", "待领取", "Claude1", "- 优先级: P0"),
        task("T3", "打回"),
        task("T4", "进行中"),
        task("T5", "待领取", "Claude1", "- 依赖: T4"),
        task("T6", "待领取", "Claude1", "- Plan: needed"),
        task("T7", "进行中", "Claude1", "- Question: which one?"),
        task("T8", "阻塞"),
        task("T9", "提交", "Codex"),
    ]
    repo.write(BOARD, board(*tasks))
    repo.commit()
    assert ids(repo.json("wait", "--as", "claude1")) == ["T4", "T3", "T2", "T1"]
    assert ids(repo.json("wait")) == ["T7", "T8", "T9"]
    assert "work: T7 进行中 任务 T7 (asks: which one?)" in repo.mdproto("wait").stdout


def test_a_dispatch_wakes_the_owner_and_a_submission_the_pm(repo):
    owner, pm = waiting(repo, "Claude2"), waiting(repo, "PM")
    repo.mdproto("task", "dispatch", "T113")
    outcome = outcome_of(owner)
    assert (outcome["result"], ids(outcome), outcome["committed"]) == ("work", ["T113"], True)
    repo.mdproto("task", "submit", "T112", "--test", "passed", "--as", "Claude1")
    assert ids(outcome_of(pm)) == ["T112"]


def test_a_dependency_holds_until_its_code_has_landed(repo):
    repo.write(BOARD, board(task("T1", "通过", "Codex"), task("T2", "待领取", "Claude1", "- 依赖: T1")))
    repo.commit()
    repo.git("branch", "mdproto/T1")
    process = waiting(repo, "Claude1")
    repo.git("branch", "-D", "mdproto/T1")
    assert ids(outcome_of(process)) == ["T2"]


def test_a_pending_edit_is_work_only_if_it_is_legal(repo):
    repo.edit("草稿", "打回")
    repo.mdproto("wait", "--as", "Claude2", "--timeout", "0", code=1)
    repo.edit("打回", "待领取")
    outcome = repo.json("wait", "--as", "Claude2", "--timeout", "0")
    assert (ids(outcome), outcome["committed"]) == (["T113"], False)


@pytest.mark.parametrize(
    ("path", "old", "new", "reason"),
    [
        (CARDS["Claude2"], "STOP_NOW:", "STOP_NOW: lunch", "STOP_NOW: lunch"),
        (OVERVIEW, "ACTIVE", "PAUSED", "PROJECT_STATUS is PAUSED"),
    ],
)
def test_a_saved_signal_ends_the_wait_and_outranks_work(repo, path, old, new, reason):
    process = waiting(repo, "Claude2")
    repo.edit(old, new, path)
    assert outcome_of(process)["reason"] == reason
    repo.edit("草稿", "待领取")
    assert repo.mdproto("wait", "--as", "Claude2").stdout == f"stop: {reason}\n"


def test_in_a_supervised_run_it_answers_at_once(repo):
    RunContext(
        repo.root / ".git/mdproto", repo.root, repo.root, "Claude1", "r1", Run(("T112",)), "refs/heads/main"
    ).write()
    assert ids(repo.json("wait")) == ["T112"]
    repo.edit("进行中", "提交")
    assert repo.json("wait")["result"] == "stop"


def test_it_needs_a_role(repo):
    repo.git("config", "--unset", "mdproto.role")
    assert "--as" in repo.mdproto("wait", code=2).stderr
