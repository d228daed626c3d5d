"""A CLI that stays alive after its final result gives its slot back."""

import json

from tests.supervisor.team import is_alive, kinds
from tests.support import CARDS, task

RESULT = {"type": "result", "is_error": False, "total_cost_usd": 0.25, "modelUsage": {"m": {"inputTokens": 7}}}


def lingering(team, answer):
    program = team.out / "claude"
    said = {"type": "assistant", "message": {"content": [{"type": "text", "text": answer}]}}
    (team.out / "result").write_text(f"{json.dumps(said)}\n{json.dumps(RESULT)}\n")
    program.write_text(
        f"#!/bin/sh\ncat >/dev/null; echo $$ > {team.out}/T1.pid; cat {team.out}/result; exec sleep 170\n"
    )
    program.chmod(0o755)
    team.configure(CARDS["Claude1"], runner="claude", command=[str(program)], idle_timeout=2, max_runs=1)


def test_a_relay_ends_as_finished_and_keeps_its_cost(team):
    lingering(team, "That is all.")
    team.plan(task("T1"))
    [ended] = kinds(team.supervise(), "ended")
    assert (ended["outcome"], ended["cost"], is_alive(team.pid("T1"))) == ("finished", 0.25, False)


def test_a_qa_run_keeps_its_answer(team):
    report = {"verdict": "pass", "summary": "It works.", "checks": [{"what": "greets", "passed": True}]}
    lingering(team, f"```json\n{json.dumps(report)}\n```")
    team.plan(task("T1", "进行中"))
    team.mdproto("task", "submit", "T1", "--test", "ok", "--as", "Claude1")
    assert team.json("task", "qa", "T1", "--role", "Claude1")["report"]["verdict"] == "pass"
