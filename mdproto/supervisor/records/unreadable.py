"""Saying that a record cannot be read, where the work can go on without it."""

from __future__ import annotations

import sys
from collections.abc import Callable

from pydantic import ValidationError

from mdproto.protocol.text import one_line, printable

_said: list[str] = []
_listeners: list[Callable[[str], None]] = []


def cause(error: ValueError) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return one_line(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 200)
    return one_line(str(error), 200)


def warn(message: str) -> None:
    """Say each warning once per process: to the listener if there is one, or else on stderr."""
    if message not in _said:
        _said.append(message)
        if not _listeners:
            print(f"mdproto: {printable(message)}", file=sys.stderr)
        for listener in _listeners:
            listener(message)


def listen(listener: Callable[[str], None]) -> None:
    """Send warnings to this listener, the earlier ones included."""
    _listeners.append(listener)
    for message in _said:
        listener(message)
