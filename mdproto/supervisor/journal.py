"""What the supervisor says: to its listeners at once, and to `.mdproto/events.jsonl` for later."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from mdproto.project import storage
from mdproto.project.project import Project

Entry = dict[str, Any]
Listener = Callable[[Entry], None]

FILES = ("events.old.jsonl", "events.jsonl")
_ROTATE_AT = 8 * 1024 * 1024


class Journal:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.listeners: list[Listener] = []
        self.mask: Callable[[str], str] = str

    def say(self, event: str, message: str, *, needs_pm: bool = False, **details: object) -> None:
        entry = {"event": event, "time": time.time(), "message": self.mask(message), "needs_pm": needs_pm, **details}
        # A full disk must not stop the supervisor from saying so.
        with suppress(OSError):
            path = self.project.state_path(FILES[1])
            if path.exists() and path.stat().st_size > _ROTATE_AT:
                path.replace(path.with_name(FILES[0]))
            with path.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"version": storage.VERSION, **entry}) + "\n")
        for listener in self.listeners:
            listener(entry)


def entries(project: Project, since: float = 0) -> Iterator[Entry]:
    for name in FILES:
        for line in (storage.read_text(project.state_dir / name) or "").split("\n"):
            with suppress(ValueError):
                if (entry := json.loads(line))["time"] >= since:
                    yield entry
