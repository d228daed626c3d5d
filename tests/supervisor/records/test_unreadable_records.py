import pytest

from mdproto.errors import Problem
from mdproto.project import storage
from tests.supervisor.team import WORK, kinds
from tests.support import task


def test_a_record_takes_each_step_from_its_own_version(tmp_path):
    second = storage.Format((lambda old: {"names": [old["name"]]},))
    third = storage.Format((*second.upgrades, lambda old: old | {"count": len(old["names"])}))
    storage.write_record(tmp_path / "1", {"name": "a"})
    storage.write_record(tmp_path / "2", {"names": ["a", "b"]}, format=second)
    assert storage.read_record(tmp_path / "1", third) == {"names": ["a"], "count": 1}
    assert storage.read_record(tmp_path / "2", third) == {"names": ["a", "b"], "count": 2}
    with pytest.raises(Problem, match="written by a later mdproto"):
        storage.read_record(tmp_path / "2")


@pytest.mark.parametrize("broken", ['{"version": 1, "counters": 7, "id": 7}', '{"version": 1, "coun', ""])
def test_counters_and_runs_that_cannot_be_read_are_named(team, broken):
    team.agent(WORK)
    team.plan(task("T1"))
    team.supervise()
    manifest = next(team.root.glob(".mdproto/runs/*/manifest.json"))
    manifest.write_text(broken)
    assert f"{manifest} cannot be read" in team.mdproto("runs", "list").stderr

    team.write(".mdproto/counters.json", broken)
    [warning] = [event for event in kinds(team.supervise(), "warning") if "counters.json" in event["message"]]
    assert warning["needs_pm"]
    assert team.read(".mdproto/counters.unreadable") == broken


def test_it_is_said_in_the_projects_language(team):
    team.plan(task("T1"), lang="zh")
    team.write(".mdproto/counters.json", "[]")
    assert "无法读取" in team.mdproto("supervise", "--dry-run").stderr
