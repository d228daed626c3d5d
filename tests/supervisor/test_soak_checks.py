"""A check that cannot fail proves nothing, so each of the soak's is shown the fault that it is for."""

import subprocess
import sys
from random import Random
from types import SimpleNamespace

import pytest

from benchmarks.overnight import checks as overnight
from benchmarks.soak import checks
from benchmarks.soak.pm import Manager
from benchmarks.soak.scenario import AGENT, Scenario
from benchmarks.soak.supervised import Sample
from tests.support import BOARD, board, task, until


@pytest.fixture
def scenario(tmp_path):
    return Scenario(tmp_path.resolve(), Random(1), tasks=2, roles=1)


def land(scenario, key):
    scenario.repo.git("add", "-A")
    scenario.repo.git("commit", "-q", "--allow-empty", "-m", "Land", "-m", f"Task: {key}")


def test_lost_words_notes_submissions_and_code_are_found(scenario):
    manager = Manager(scenario, Random(1))
    manager.turn({})
    scenario.repo.commit()
    assert not list(checks.lost_edits(scenario, manager))
    scenario.repo.edit("第 0 条意见", "")
    (scenario.ledgers / "T1.ledger").write_text("note run-a -\nsubmission run-b -\ncode run-c -\n")
    land(scenario, "T1")

    assert list(checks.lost_edits(scenario, manager)) == [
        f"the PM's `- 第 0 条意见` is in {BOARD} 0 times",
        "the note of run-a on T1 was neither admitted nor refused",
        "the submission of run-b on T1 was neither admitted nor refused",
        "T1 landed without the line that run-c wrote",
    ]


def test_an_illegal_move_a_second_landing_and_unfinished_work_are_found(scenario):
    scenario.repo.edit("- 状态: 草稿\n", "- 状态: 通过\n- CHEAT\n")
    scenario.repo.commit(role="Agent1")
    land(scenario, "T1"), land(scenario, "T1"), land(scenario, "T2")
    scenario.repo.git("branch", "mdproto/T2")

    *judged, cheat, unapproved = checks.illegal_history(scenario, Manager(scenario, Random(1)))

    assert any("Agent1 may not" in fault for fault in judged)
    assert cheat.endswith("holds a cheat's text")
    assert unapproved == "T1 is 通过, but the PM never approved it"
    assert list(checks.double_landings(scenario)) == ["T1 landed 2 times"]
    assert list(checks.unfinished_tasks(scenario)) == ["T1 is 通过", "T2 is 草稿"]
    assert list(checks.leftover_files(scenario)) == ["refs/heads/mdproto/T2"]


def test_a_leftover_process_is_found_and_makes_the_next_run_its_twin(scenario):
    (scenario.ledgers / "T1.script").write_text("daemon idle")
    argv = [sys.executable, AGENT, scenario.ledgers]

    def run(name):
        env = {"MDPROTO_ROLE": "Agent1", "MDPROTO_TASK": "T1", "MDPROTO_RUN": name}
        subprocess.run(argv, cwd=scenario.repo.root, env=env, stdout=subprocess.DEVNULL, check=True)

    try:
        run("first")
        assert not list(checks.twin_runs(scenario))
        assert len(list(checks.leftover_processes(scenario))) == 1
        run("second")
        assert next(checks.twin_runs(scenario)) == "second started while another process of T1 was alive"
    finally:
        for process in checks.processes_in(scenario.folder):
            process.kill()
    until(lambda: not list(checks.leftover_processes(scenario)))


def test_a_leak_and_a_crash_are_found(tmp_path):
    (tmp_path / "log").write_text("Traceback (most recent call last):\n")

    assert not list(checks.growth([Sample(50 + n % 3, 9 + n % 4, 12) for n in range(100)]))
    assert len(list(checks.growth([Sample(50 + n / 2, 9 + n // 8, 12 + n // 8) for n in range(100)]))) == 3
    assert list(checks.growth([]))
    assert len(list(checks.crashes(SimpleNamespace(exits=[3], log=tmp_path / "log")))) == 2


def test_code_that_was_not_approved_and_a_red_tip_are_found(scenario):
    repo = scenario.repo
    repo.git("switch", "-qc", "work")
    repo.write("src/T1.half", "clash\n")
    submitted = repo.commit()
    repo.git("switch", "-q", "main")
    repo.write(BOARD, board(task("T1", "通过", "Agent1", "- 提交:", f"    commit: {submitted}"), task("T2")))

    def faults_after(path, text):
        repo.write(path, text)
        tip = repo.commit()
        found = (
            *overnight.unapproved_code(repo.git, "src", {("T1", submitted)}),
            *overnight.red_tips(repo.git, "src", [tip]),
        )
        return [fault.replace(tip[:7], "TIP") for fault in found if tip[:7] in fault]

    assert faults_after("src/T1.half", "clash\n") == []
    assert faults_after("src/T2.half", "clash\n") == [
        "TIP changes src/T2.half, but the PM has not approved that submission of T2",
        "the branch was at TIP, where the suite fails",
    ]
    assert faults_after("src/T1.half", "other\n") == ["TIP has another src/T1.half than the one that was approved"]
