"""Counters and steps as the release wrote them, with English sentences. `tests/upgrade` has a whole project."""

import json

from pydantic import TypeAdapter

from mdproto.protocol.states import APPROVED
from mdproto.supervisor.policy.state import Memory, PolicyState
from mdproto.supervisor.records import saved_counters
from mdproto.supervisor.records.replay import replay
from tests.supervisor.policy.test_policy import Story, view

NOW = {"wall": 0, "awake": 0}


def test_a_landing_that_failed_before_the_upgrade_still_blocks_its_task():
    old = {"version": 1, "counters": {"T1": {"runs": 2, "block": "cannot land: a conflict", "last_error": ""}}}
    story = Story()
    story.state = PolicyState(memory=TypeAdapter(Memory).validate_python(saved_counters.FORMAT.upgraded(old, "")))

    story.see(tasks={"T1": view("T1", APPROVED, has_branch=True)})

    assert story.tick()[0].reason.words("zh") == "无法合入：a conflict"


def test_old_steps_match_with_their_standing_notices_signals_and_blocks(tmp_path):
    tasks = {
        "T1": {"id": "T1", "state": "in-progress", "owners": ["A"], "held": ""},
        "T2": {"id": "T2", "state": "ready", "owners": ["A"], "held": "", "needs_plan": True},
        "T3": {"id": "T3", "state": "ready", "owners": ["A"], "held": "is leased to m"},
    }
    run = {"id": "r", "kind": "work", "role": "A", "tasks": ["T1"], "started": 0, "leaving": "STOP_NOW: sleep"}
    world, said = {"tasks": tasks, "roles": {"A": {"name": "A"}}}, ["T2 needs a plan that the PM has accepted"]
    ended = {"run": "r", "outcome": {"kind": "finished"}, "progress": True, "offered": False, "block": "A asks: why?"}
    block = {"type": "Block", "data": {"task": "T1", "reason": "A asks: why?"}}
    records = [
        {"state": {"world": world, "memory": {}, "live": {"r": run}, "said": said}},
        # The signal has been cleared, so the run is not ended, and the notice is not said again.
        {"event": {"type": "Tick", "data": {}}, "now": NOW, "actions": []},
        {"event": {"type": "Ended", "data": ended}, "now": NOW, "actions": []},
        {"event": {"type": "Tick", "data": {}}, "now": NOW, "actions": [block]},
    ]
    (tmp_path / "steps.jsonl").write_text("".join(json.dumps({"version": 1, **each}) + "\n" for each in records))

    steps = list(replay(tmp_path))

    assert [step.decided for step in steps] == [[], ["Conclude r True A asks: why?"], ["Block T1 A asks: why?"]]
    assert all(step.matches for step in steps)
