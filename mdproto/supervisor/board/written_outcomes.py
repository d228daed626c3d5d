"""Keeping a task's Outcome line true after the PM has moved it by hand, and adding it to an older board."""

from __future__ import annotations

from collections.abc import Mapping

from mdproto.project.project import Project
from mdproto.project.submissions.outcomes import Outcomes, TaskOutcome
from mdproto.protocol import edits
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import APPROVED, BLOCKED, DONE, State
from mdproto.protocol.verbs import Edit


def due(state: State | None, written: str | None, outcome: TaskOutcome | None) -> str | None:
    """What the line should say. A task that was taken up again has none."""
    if outcome and outcome.kind == "cancelled":
        return "cancelled"
    return written if state in (DONE, BLOCKED, None) or (state is APPROVED and written != "cancelled") else None


def brought_in_step(project: Project, files: Snapshot, keys: list[str]) -> Edit:
    outcomes: Mapping[str, TaskOutcome] = Outcomes(project, files).of_tasks(map(files.find, keys))
    texts = {}
    for path, board in ((files.layout.board, files.board), (files.layout.archive, files.archive)):
        tasks = filter(None, map(board.get, keys))
        splices = [s for t in tasks for s in edits.set_outcome(t, due(t.state, t.outcome, outcomes.get(t.id)))]
        if splices:
            texts[path] = edits.apply(board.text, *splices)
    return Edit(files.replace(texts), f"Write the outcome of {', '.join(keys)}")
