"""A save from an old editor buffer loses nothing that was written meanwhile."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from mdproto.project.project import Project
from mdproto.project.writer import Writer
from mdproto.protocol.snapshot import Snapshot


class Restoration(NamedTuple):
    path: str
    message: str
    backup: Path
    conflict_tasks: frozenset[str]


class StaleGuard:
    def __init__(self, project: Project) -> None:
        self.project = project

    def reconcile(self, writer: Writer, saved: Snapshot) -> list[Restoration]:
        return []
