"""What the supervisor says: to its listeners at once, and to `.mdproto/events.jsonl` for later."""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mdproto.project import storage
from mdproto.project.project import Project
from mdproto.wording.message import Message

Entry = dict[str, Any]
Listener = Callable[[Entry], None]

FILES = ("events.old.jsonl", "events.jsonl")  # the two newest; earlier ones are in `events/`
_ROTATE_AT = 8 * 1024 * 1024


class Journal:
    """Records events and passes them to listeners. Safe to call from any thread."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.listeners: list[Listener] = []
        self.mask: Callable[[str], str] = str
        self._lock = threading.RLock()

    def say(self, event: str, message: str | Message, *, needs_pm: bool = False, **details: object) -> None:
        entry = {"event": event, "time": time.time(), "message": self.mask(str(message)), "needs_pm": needs_pm}
        if isinstance(message, Message):
            entry["message_kind"] = message.kind  # `kind` is a run's
        entry |= self._masked(details)
        with self._lock:
            # A full disk must not stop the supervisor from saying so.
            with suppress(OSError):
                self._keep(entry)
            for listener in self.listeners:
                listener(entry)

    def _masked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._masked(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self._masked(inner) for inner in value]
        return self.mask(value) if isinstance(value, str) else value

    def _keep(self, entry: Entry) -> None:
        path = self.project.state_path(FILES[1])
        if path.exists() and _is_full(path.stat()):
            previous = path.with_name(FILES[0])
            if previous.exists():
                previous.replace(self.project.state_path("events", f"{previous.stat().st_mtime_ns:020}.jsonl"))
            path.replace(previous)
        append(path, entry)


def append(path: Path, entry: Entry) -> None:
    """Append on a new line, even if the file's last line was cut short."""
    with path.open("a+b") as file:
        file.seek(max(0, file.tell() - 1))
        start = b"" if file.read() in (b"", b"\n") else b"\n"
        file.write(start + json.dumps({"version": storage.FIRST.version, **entry}).encode() + b"\n")


def _is_full(file: os.stat_result) -> bool:
    """Whether to start a new file. Each holds one day at most, so that old days can be deleted whole."""
    return file.st_size > _ROTATE_AT or time.localtime(file.st_mtime)[:3] != time.localtime()[:3]


def _files(project: Project) -> list[Path]:
    """The journal's files, the oldest first."""
    return [*sorted((project.state_dir / "events").glob("*.jsonl")), *(project.state_dir / name for name in FILES)]


def entries(project: Project, since: float = 0) -> Iterator[Entry]:
    for path in _files(project):
        with suppress(FileNotFoundError), path.open("rb") as file:
            # A file's time is coarser than the clock.
            for line in file if os.fstat(file.fileno()).st_mtime + 2 >= since else ():
                with suppress(ValueError, TypeError, KeyError):
                    if (entry := json.loads(line))["time"] >= since:
                        yield entry


def prune(project: Project, before: float) -> None:
    for path in _files(project):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < before:
                path.unlink()
