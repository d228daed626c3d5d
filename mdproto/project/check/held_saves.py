"""Conflicts between a save from an old buffer and what was written meanwhile, kept until the PM settles them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from mdproto.project import storage
from mdproto.project.project import Project
from mdproto.protocol.findings import Finding, error
from mdproto.protocol.page import squeeze
from mdproto.protocol.snapshot import Snapshot

if TYPE_CHECKING:
    from mdproto.protocol.merge import Conflict


def _record(project: Project) -> Path:
    return project.private_dir / "conflicts.json"


def _stored(project: Project) -> list[tuple[str, Conflict]]:
    if not (rows := (storage.read_record(_record(project)) or {}).get("conflicts")):
        return []
    from mdproto.protocol.merge import Conflict  # `check` rarely needs the merge

    return [(path, Conflict(*rest)) for path, *rest in rows]


def _is_open(path: str, conflict: Conflict, committed: Snapshot, saved: Snapshot) -> bool:
    """A conflict is open until the PM changes that text again, or commits it."""

    def has_ours(snapshot: Snapshot) -> bool:
        text = snapshot.files.get(path, "")
        if conflict.task:
            text = task.text if (task := snapshot.board.get(conflict.task)) else ""
        lines = {squeeze(line) for line in text.split("\n")}
        if not conflict.ours:
            return not text if conflict.task and not conflict.field else squeeze(conflict.theirs) not in squeeze(text)
        return all(squeeze(line) in lines for line in conflict.ours.split("\n") if line.strip())

    return has_ours(saved) and not has_ours(committed)


def keep_conflicts(project: Project, committed: Snapshot, saved: Snapshot, new: Iterable[tuple[str, Conflict]]) -> None:
    """Add the new ones, and forget those that are settled."""
    stored = _stored(project)
    kept = list(dict.fromkeys([*(row for row in stored if _is_open(*row, committed, saved)), *new]))
    if kept != stored:
        storage.write_record(_record(project), {"conflicts": [(path, *conflict) for path, conflict in kept]})


def open_conflicts(project: Project, committed: Snapshot, saved: Snapshot) -> list[Finding]:
    return [as_finding(*row, saved) for row in _stored(project) if _is_open(*row, committed, saved)]


def pending_conflicts(project: Project, saved: Snapshot) -> list[Finding]:
    """The open conflicts against HEAD, which is read only if any is stored."""
    return open_conflicts(project, project.committed(project.repo.head()), saved) if _stored(project) else []


def as_finding(path: str, conflict: Conflict, saved: Snapshot) -> Finding:
    from mdproto.wording.checks import NOTHING

    text = saved.files.get(path, "")
    start = saved.board.spans.get(conflict.task, (0, 0))[0] if conflict.task else 0
    line = text.count("\n", 0, max(start, text.find(conflict.ours, start))) + 1
    sides = {"ours": conflict.ours or NOTHING(), "theirs": conflict.theirs or NOTHING()}
    return error("stale-conflict", path, line, conflict.task, **sides)
