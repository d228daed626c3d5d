"""Runs that a person starts share the budgets with the supervisor's."""

import json

from tests.supervisor.claude_script import as_claude, costs, says
from tests.supervisor.team import WORK, kinds
from tests.support import OVERVIEW, task

PLAN = "```json\n" + json.dumps({"summary": "x", "steps": ["one"]}) + "\n```"
COSTLY = says(PLAN) + costs(1.5, tokens=600)


def test_plans_count_once_each_toward_the_tasks_budget_until_it_is_unblocked(team):
    as_claude(team, COSTLY)
    team.plan(task("T1"), task_budget=2)
    team.mdproto("task", "plan", "T1")
    team.write(".mdproto/spent.jsonl", team.read(".mdproto/spent.jsonl") * 2 + '{"cut short')
    assert team.json("status")["over_budget"] == []

    team.mdproto("task", "plan", "T1")

    assert team.json("status")["over_budget"] == ["T1"]
    refusal = team.mdproto("task", "breakdown", "T1", code=1).stderr
    assert "T1's budget of $2 is spent" in refusal
    assert "fix: Raise `task_budget`" in refusal
    assert (len(kinds(team.supervise(), "budget")), len(team.runs("T1"))) == (1, 2)
    team.mdproto("task", "block", "T1", "--reason", "dear")
    team.mdproto("task", "unblock", "T1")
    assert team.json("supervise", "--dry-run")["start"] == ["T1"]


def test_a_running_supervisor_and_a_person_draw_on_one_daily_budget(team):
    as_claude(team, f'grep -q "Do not do it" "$OUT/$MDPROTO_TASK.$RUN.prompt" || {{ {WORK}; }}\n{COSTLY}')
    team.plan(task("T1"), task("T2", "草稿"), daily_token_budget=1000)
    supervisor = team.background()
    supervisor.until(lambda: supervisor.events("ended"))
    team.mdproto("task", "plan", "T2")

    assert "fix: Raise `daily_budget`" in team.mdproto("task", "plan", "T2", code=1).stderr
    assert team.json("status")["supervisor"]["budgets"][0]["tokens"] == 1200
    team.mdproto("task", "dispatch", "T2")
    assert supervisor.until(lambda: supervisor.events("budget"))[0]["message_kind"] == "budget.daily"
    team.edit("daily_token_budget: 1000", "daily_token_budget: 2000", OVERVIEW)
    supervisor.until(lambda: team.state("T2") == "submitted")
