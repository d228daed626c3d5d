"""What the supervisor's records say of each role."""

from __future__ import annotations

from typing import Any

from mdproto.project.judging import plain_setting
from mdproto.project.project import Project
from mdproto.protocol.snapshot import Snapshot
from mdproto.web.events import Events


class Agents:
    def __init__(self, project: Project, events: Events) -> None:
        self.json: dict[str, Any] = {}

    def refresh(self, files: Snapshot) -> None:
        roles: list[dict[str, Any]] = [
            {"name": c.role, "runner": plain_setting(files, "runner", c.role), "live": []} for c in files.cards
        ]
        self.json = {"supervisor": False, "waiting": {}, "roles": roles}
