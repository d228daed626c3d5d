import os
import time

from mdproto.project.project import Project
from mdproto.supervisor.records import journal
from mdproto.supervisor.records.secrets import MASK, Masker
from tests.supervisor.team import WORK
from tests.support import OVERVIEW, task


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


def messages(project):
    return [entry["message"] for entry in journal.entries(project)]


def test_old_runs_and_old_days_of_the_journal_go_unless_retention_is_0(team):
    team.agent(WORK)
    team.plan(task("T1"), task("T2"), log_retention_days=0)
    team.supervise()
    team.mdproto("task", "approve", "T1")
    team.supervise()
    state, project = team.root / ".mdproto", Project.at(team.root)
    age(next(state.glob("runs/*-T1/manifest.json")), 400)
    age(state / "events.jsonl", 400)

    team.supervise()
    assert len(team.json("runs", "list")) == 2
    assert "Claude1 on T1 started" in messages(project)

    team.configure(OVERVIEW, log_retention_days=7, settle=0)
    team.commit()
    team.supervise()
    assert [run["tasks"] for run in team.json("runs", "list")] == [["T2"]]
    assert "Claude1 on T1 started" not in messages(project)
    assert messages(project).count("the supervisor has stopped") == 2

    team.configure(OVERVIEW, log_retention_days=-1)
    assert "`log_retention_days` is -1" in team.mdproto("supervise", code=2).stderr


def test_the_journal_keeps_every_day_in_order_until_it_is_pruned(repo):
    project = Project.at(repo.root)
    for days in (9, 7, 5, 3, 0):
        journal.Journal(project).say("note", f"{days} days ago")
        age(project.state_dir / "events.jsonl", days)
    assert messages(project) == [f"{days} days ago" for days in (9, 7, 5, 3, 0)]

    journal.prune(project, time.time() - 6 * 86400)

    assert messages(project) == [f"{days} days ago" for days in (5, 3, 0)]


def test_a_line_that_a_full_disk_cut_short_costs_no_other_entry(repo):
    project = Project.at(repo.root)
    project.state_path("events.jsonl").write_text('7\n{"version": 1, "event": "no')

    journal.Journal(project).say("note", "whole")

    assert messages(project) == ["whole"]


def test_an_entrys_details_are_masked_too(repo):
    kept = journal.Journal(Project.at(repo.root))
    kept.mask = Masker(["hunter2hunter2"])

    kept.say("finding", "bad", finding={"lines": ["is hunter2hunter2"], "line": 3})

    assert next(journal.entries(kept.project))["finding"] == {"lines": [f"is {MASK}"], "line": 3}
