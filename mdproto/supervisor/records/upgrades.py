"""Reading counters and steps from before messages had kinds, when the policy held English sentences."""

from __future__ import annotations

from typing import Any

from mdproto.wording import decisions, waits
from mdproto.wording.message import Message, text

Record = dict[str, Any]

# The sentences that the policy of those versions told apart by how they began.
_BY_START = {
    "cannot land: ": (decisions.CANNOT_LAND, "why"),
    "STOP_NOW: ": (decisions.STOP_NOW, "why"),
    "PROJECT_STATUS is ": (waits.PROJECT_STATUS, "status"),
}


def _message(sentence: str) -> Message:
    for start, (kind, field) in _BY_START.items():
        if sentence.startswith(start):
            return kind(**{field: sentence.removeprefix(start)})
    return text(sentence)


def _as_message(record: Record, name: str) -> None:
    sentence = record.get(name)
    record[name] = _message(sentence) if sentence and isinstance(sentence, str) else None


def _each(record: Record, name: str) -> list[Record]:
    """The values of a mapping. What is malformed is left for validation to name."""
    found = record.get(name)
    return [value for value in found.values() if isinstance(value, dict)] if isinstance(found, dict) else []


def counters_with_messages(memory: Record) -> Record:
    for counters in _each(memory, "counters"):
        _as_message(counters, "last_error")
        _as_message(counters, "block")
    return memory


def manifest_with_evidence(manifest: Record) -> Record:
    return manifest | {"evidence": _evidence(manifest)} if manifest.get("ended") else manifest


def _evidence(result: Record) -> Record:
    """Old records kept only conclusions. Build the evidence that leads to the same ones."""
    return {"passed": result.get("progress", False), "refusal": result.get("block", "")}


def step_with_messages(step: Record) -> Record:
    if state := step.get("state"):
        counters_with_messages(state["memory"])
        _world(state["world"])
        for run in _each(state, "live"):
            _as_message(run, "leaving")
        state["said"] = list(map(text, state["said"]))
    for action in step.get("actions", ()):
        for name in action["data"].keys() & {"reason", "message"}:
            _as_message(action["data"], name)
    if event := step.get("event"):
        data = event["data"]
        if event["type"] == "Saw":
            _world(data["world"])
        elif event["type"] == "Started":
            _as_message(data["run"], "leaving")
        elif event["type"] == "Ended":
            data["evidence"] = _evidence(data)
            block: Message | None = text(data["block"]) if data["block"] else None
            concluded = {"run": data["run"], "progress": data["progress"], "block": block}
            step["actions"] = [{"type": "Conclude", "data": concluded}]
    return step


def _world(world: Record) -> None:
    for task in _each(world, "tasks"):
        _as_message(task, "held")
