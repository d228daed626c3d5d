"""How `supervise` shows what it is doing."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from mdproto.cli.output import say, say_json
from mdproto.supervisor.journal import Entry
from mdproto.supervisor.loop import Supervisor


def line(entry: Entry) -> str:
    clock = time.strftime("%H:%M:%S", time.localtime(entry["time"]))
    return f"{clock}  {entry['message']}".replace("\n", "\n          ")


@contextmanager
def reporting(supervisor: Supervisor, *, as_json: bool) -> Iterator[None]:
    supervisor.journal.listeners.append(say_json if as_json else lambda entry: say(line(entry)))
    yield
