import json
import signal

import pytest

from mdproto.supervisor.runs import reports
from tests.supervisor.team import HANG, WORK, is_alive, kinds
from tests.support import HANDOVER, task

PLAN = {"summary": "两步", "steps": ["建表", "写接口"], "lessons": ["迁移要手动跑"]}


def answer(report):
    return f"cat <<'END'\nHere it is.\n```json\n{json.dumps(report, ensure_ascii=False)}\n```\nEND"


def test_a_task_that_needs_a_plan_starts_only_once_the_pm_accepts_one(team):
    team.agent(f'[ -z "$MDPROTO_READ_ONLY" ] && {{ {WORK}; exit; }}\n{answer(PLAN)}')
    team.plan(task("T1", "待领取", "Claude1", "- 计划: 需要"))
    team.mdproto("task", "plan", "T1", "--accept", code=2)
    assert "1. 建表" in team.mdproto("task", "plan", "T1").stdout
    assert "plan" in team.json("supervise", "--dry-run")["waiting"]["T1"]
    team.mdproto("task", "plan", "T1", "--accept", "--as", "Claude1", code=1)
    team.mdproto("task", "plan", "T1", "--accept")
    team.supervise()
    assert team.state("T1") == "submitted"
    assert "写接口" in team.read()
    team.mdproto("handover")
    assert "迁移要手动跑" in team.read(HANDOVER)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo all done", "no report"),
        (f"echo x > x.txt; {answer(PLAN)}", "read-only-run"),
        (f"swap 待领取 进行中; {answer(PLAN)}", "read-only-run"),
        (f"{answer(PLAN)}\nexit 1", "failed"),
    ],
    ids=["missing", "changes-code", "changes-the-board", "fails"],
)
def test_a_run_without_a_clean_report_is_no_success_and_changes_nothing(team, script, cause):
    team.agent(script)
    team.plan(task("T1"))
    head = team.git("rev-parse", "HEAD")
    assert cause in team.mdproto("task", "plan", "T1", code=1).stderr
    assert (team.git("rev-parse", "HEAD"), team.git("worktree", "list").count("\n")) == (head, 0)


@pytest.mark.parametrize(
    "text",
    [
        '{"summary": "x", "verdict": "pass", "checks": []}',
        '{"summary": "x", "verdict": "pass", "checks": [{"what": "a", "passed": false}]}',
        '{"summary": "x", "verdict": "pass", "checks": [{"what": "a", "passed": "yes"}]}',
        '```json\n{"summary": "x", \n```',
        "",
    ],
)
def test_a_malformed_report_is_refused(text):
    with pytest.raises(reports.BadReport):
        reports.read(reports.QaReport, text)


def test_a_breakdown_enters_as_drafts_in_one_commit(team):
    parts = [
        {"key": "ui", "title": "页面\n### T9 · x", "after": ["db"], "files": ["web/**"]},
        {"key": "db", "title": "建表", "owner": "codex", "description": "- 状态: 完成"},
    ]
    team.agent(answer({"summary": "两块", "subtasks": parts}))
    team.plan(task("T1", "完成"), task("T2", "草稿", "Claude1", "- 依赖: T1"))
    team.mdproto("task", "breakdown", "T2", "--as", "Claude1", code=1)
    assert team.runs("T2") == []
    team.mdproto("task", "breakdown", "T2")
    rows = [(row["id"], row["status"], row["owners"], row["after"]) for row in team.json("task", "list")[2:]]
    assert rows == [("T3", "draft", ["Claude1"], ["T4"]), ("T4", "draft", ["Codex"], ["T1"])]
    assert team.git("log", "--format=%s", "-2").endswith("Plan")


def test_the_pm_reviews_tries_and_has_a_submission_tested(team):
    failing = {"summary": "空文件", "verdict": "fail", "checks": [{"what": "cat T1.txt", "passed": False}]}
    team.agent(WORK)
    team.agent(f"test -e T1.txt || exit 1\n{answer(failing)}", "Codex")
    team.plan(task("T1", "待领取", "Claude1", "- 文件: src/**"), accept="echo 3 tests ran")
    team.supervise()
    shown = team.mdproto("task", "review", "T1").stdout
    assert all(part in shown for part in ("自测: ok", "OUTSIDE its files: T1.txt", "passed", "3 tests ran", "+T1 1"))
    assert team.mdproto("task", "try", "T1").stdout.strip() == str(team.worktree("T1"))
    assert team.mdproto("task", "try", "T1", "--", "sh", "-c", "cat T1.txt; exit 7", code=7).stdout == "T1 1\n"
    assert "FAIL" in team.mdproto("task", "qa", "T1", "--role", "Codex", code=1).stdout
    assert "QA fail" in team.read()
    assert team.state("T1") == "submitted"


def test_verify_fails_for_a_task_that_has_not_landed_and_for_a_failing_suite(team):
    team.agent(WORK)
    team.plan(task("T1"), verify="test ! -e broken")
    team.supervise()
    team.mdproto("task", "approve", "T1")
    assert "not on main" in team.json("verify", code=1)["tasks"][0]["problem"]
    team.supervise()
    assert team.json("verify")["tasks"][0]["commit"] == team.git("rev-parse", "HEAD")
    for code in (1, 0):
        team.git("revert", "--no-edit", "HEAD")
        assert ("reverted" in team.mdproto("verify", code=code).stdout) is bool(code)
    team.write("broken", "")
    team.mdproto("verify")
    team.commit()
    assert team.json("verify", code=1)["suite"]["ok"] is False


def test_replay_matches_the_record_executes_nothing_and_shows_a_difference(team):
    team.agent(f"mdproto note hello; swap 进行中 通过; [ $RUN = 2 ] && swap 通过 进行中 && {{ {WORK}; }}")
    team.plan(task("T1"))
    runs = [event["run"] for event in kinds(team.supervise(), "started")]
    head = team.git("rev-parse", "HEAD")
    steps = [step for run in runs for step in team.json("replay", run)["steps"]]
    assert {"Start work Claude1 T1", "pm-only.state error T1", "legal"} <= {d for s in steps for d in s["decided"]}
    assert (team.git("rev-parse", "HEAD"), len(team.runs("T1"))) == (head, 2)
    listed = [line.split()[0] for line in team.mdproto("runs", "list").stdout.splitlines()[1:]]
    assert [team.json("replay", short)["run"] for short in listed] == runs[::-1]
    assert "Conclude" in {decided.split()[0] for step in steps for decided in step["decided"]}
    team.edit('"slots": 1', '"slots": 0', f".mdproto/runs/{runs[0]}/steps.jsonl")
    assert "DIFFERS" in team.mdproto("replay", runs[0], code=1).stdout


def test_closing_the_terminal_ends_the_run(team):
    team.agent(HANG)
    team.plan(task("T1"))
    command = team.start("task", "plan", "T1")
    pid = command.until(lambda: team.pid("T1"))
    command.process.send_signal(signal.SIGHUP)
    assert (command.wait(), is_alive(pid)) == (130, False)


def test_a_run_that_nobody_watches_is_ended_after_its_timeout(team):
    team.agent(HANG)
    team.plan(task("T1"), timeout=3)
    command = team.start("task", "plan", "T1")
    pid = command.until(lambda: team.pid("T1"))
    command.process.kill()
    command.until(lambda: not is_alive(pid))


def test_a_breakdown_that_names_an_unknown_dependency_is_refused(team):
    team.agent(answer({"summary": "x", "subtasks": [{"key": "a", "title": "A", "after": ["zz"]}]}))
    team.plan(task("T1"))
    assert "ZZ" in team.mdproto("task", "breakdown", "T1", code=1).stderr
    assert len(team.json("task", "list")) == 1


def test_an_accepted_risk_lands_what_was_rejected_after_its_qa_failed(team):
    team.agent(WORK)
    team.agent(answer({"summary": "慢", "verdict": "fail", "checks": [{"what": "speed", "passed": False}]}), "Codex")
    team.plan(task("T1", "待领取", "Claude1"), landing="tested", accept="true")
    team.supervise()
    team.mdproto("task", "qa", "T1", "--role", "Codex", code=1)
    team.mdproto("task", "reject", "T1", "--reason", "QA failed")
    team.mdproto("task", "approve", "T1", "--accept-risk", "fast enough for now")
    started = {event["kind"] for event in kinds(team.supervise(), "started")}
    assert "fast enough for now" in team.git("log", "--format=%B", "--", "T1.txt")
    assert (team.read("T1.txt"), started & {"work", "queue"}) == ("T1 1\n", set())
