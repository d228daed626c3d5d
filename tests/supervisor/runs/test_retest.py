import json

from mdproto.project.project import Project
from mdproto.project.remote import trust
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.landing.test_results import result_of, under_test
from mdproto.supervisor.records import run_records
from tests.supervisor.team import WORK, kinds
from tests.support import OVERVIEW, task


def submitted_by_hand(team, **settings):
    team.plan(task("T1", "进行中"), **settings)
    team.mdproto("task", "submit", "T1", "--test", "ok", "--as", "Claude1")
    return team.json("task", "review", "T1")["commit"]


def test_a_pass_goes_out_of_date_with_its_commands_until_it_is_tested_again(team):
    team.agent(WORK)
    team.plan(task("T1"), accept="test -e T1.txt")
    assert "T1" in team.mdproto("task", "retest", "T1", code=2).stderr
    team.supervise()
    project, commit = Project.at(team.root), team.git("rev-parse", "mdproto/T1")

    def result(**settings):
        if settings:
            team.configure(OVERVIEW, **settings)
            team.commit("Settings")
        return result_of(Checkout(project, dry=True), "T1", "Claude1", commit)[2:]

    assert result() == ("passed", "")
    assert result(accept="test -e T1.txt", setup=["touch", "ready"]) == ("out of date", "setup")
    path = run_records.folder(project, run_records.ids(project)[-1]) / run_records.MANIFEST
    path.write_text(json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "ran_with"}))
    assert result() == ("passed", "")
    assert result(accept="cat ready") == ("out of date", "accept")
    assert "ready" in team.mdproto("task", "retest", "T1", code=1).stdout
    assert result() == ("failed", "")
    result(accept="cat ready", setup=["touch", "ready"])
    assert team.json("task", "retest", "T1")["result"] == "passed"
    assert result() == ("passed", "")
    assert team.state("T1") == "submitted"


def test_a_supervisor_leaves_a_retest_to_whoever_started_it(team):
    commit = submitted_by_hand(team, accept=f'until [ -e "{team.out}/go" ]; do sleep 0.03; done')
    project, retest = Project.at(team.root), team.start("task", "retest", "T1")
    retest.until(lambda: under_test(project, "T1") == [commit])
    assert not kinds(team.supervise(), "adopted", "ended")
    team.go("go")
    retest.until(lambda: not run_records.is_open(project, run_records.ids(project)[-1]))
    assert result_of(Checkout(project, dry=True), "T1", "Claude1", commit).result == "passed"
    assert under_test(project, "T1") == []


def test_a_retest_runs_nothing_that_is_not_allowed_here(team):
    submitted_by_hand(team, accept=f'touch "{team.out}/ran"')
    trust.record(Project.at(team.root))
    assert "mdproto allow" in team.mdproto("task", "retest", "T1", code=2).stderr
    assert not (team.out / "ran").exists()


def test_verify_has_the_variables_that_the_supervisor_would_give_it(team):
    team.plan(verify='test "$GREETING $TOKEN $OTHER" = "hello kept "', env=["GREETING=hello", "TOKEN"])
    assert team.json("verify", env={"TOKEN": "kept", "OTHER": "dropped"})["suite"]["ok"]
