"""Putting a run's recorded events to today's policy and judge. Nothing is executed."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_args

from mdproto.errors import Problem
from mdproto.project import storage
from mdproto.protocol.facts import Facts, Fault, Run, Work
from mdproto.protocol.judge import check
from mdproto.protocol.snapshot import Snapshot
from mdproto.supervisor.policy.events import Event
from mdproto.supervisor.policy.state import PolicyState
from mdproto.supervisor.policy.step import step
from mdproto.supervisor.policy.world import Now
from mdproto.supervisor.records.run_records import STEPS
from mdproto.supervisor.records.steps import FORMAT, adapter, decisions, unpack

_EVENTS = {kind.__name__: kind for kind in get_args(Event)}


class Replayed(NamedTuple):
    by: str  # "policy" or "judge"
    given: str
    recorded: list[str]
    decided: list[str]

    @property
    def matches(self) -> bool:
        return self.recorded == self.decided


def replay(folder: Path) -> Iterator[Replayed]:
    text = storage.read_text(folder / STEPS)
    if text is None:
        raise Problem(f"run {folder.name} has no recorded steps", "Choose a run that the supervisor started.")
    state = PolicyState()
    # A last line without its end was cut short by a crash.
    for number, line in enumerate(text.split("\n")[:-1], 1):
        try:
            record = FORMAT.upgraded(json.loads(line), folder / STEPS)
            if "state" in record:
                state = adapter(PolicyState).validate_python(record["state"])
            elif "judge" in record:
                yield _verdict(record)
            else:
                event = adapter(_EVENTS[record["event"]["type"]]).validate_python(record["event"]["data"])
                state, actions = step(state, event, adapter(Now).validate_python(record["now"]))
                both = ([_words(action) for action in side] for side in (record["actions"], decisions(actions)))
                yield Replayed("policy", _given(record["event"]), *both)
        except (ValueError, KeyError, TypeError) as error:
            raise Problem(f"{folder / STEPS}:{number} cannot be replayed: {error!r}", "Choose another run.") from None


def _words(action: dict[str, Any]) -> str:
    values = (",".join(value) if isinstance(value, list) else str(value) for value in action["data"].values())
    return " ".join([action["type"], *filter(None, values)])


def _given(event: dict[str, Any]) -> str:
    kind, data = event["type"], event["data"]
    if kind == "Saw":
        return " ".join(["Saw", *(f"{key}={task['state']}" for key, task in list(data["world"]["tasks"].items())[:5])])
    if kind == "Ended":
        return f"Ended {data['outcome']['kind']}, {'with' if data['progress'] else 'no'} progress"
    return f"Started {','.join(data['run']['tasks'])}" if kind == "Started" else str(kind)


def _verdict(record: dict[str, Any]) -> Replayed:
    case = record["judge"]
    before, changes = Snapshot(unpack(case["before"])), unpack(case["changes"])
    found = check(before, before.replace(changes), case["roles"], _facts(case["facts"]))
    sides = (record["findings"], [[finding.key, finding.severity, finding.task] for finding in found])
    recorded, decided = ([" ".join(filter(None, finding)) for finding in side] or ["legal"] for side in sides)
    return Replayed("judge", f"{', '.join(case['roles'])} changes {', '.join(changes) or 'code'}", recorded, decided)


def _facts(stored: dict[str, Any]) -> Facts:
    commits = {(task, commit): Work(*work) for task, commit, *work in stored["commits"]}
    faults = {key: [Fault(*fault) for fault in stored[key]] for key in ("bad_settings", "broken_links")}
    rebuilt: dict[str, Any] = stored | faults | {"commits": commits, "run": stored["run"] and Run(*stored["run"])}
    return Facts(**{key: value for key, value in rebuilt.items() if key in Facts._fields})
