"""File locks that the kernel releases when their holder dies.

`filelock` would do, but importing it takes longer than a whole verb.
"""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def acquire(path: Path, patience: float = 0) -> int | None:
    """The locked descriptor, or None if someone else still holds it after `patience` seconds."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    deadline, pause = time.monotonic() + patience, 0.002
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                os.close(descriptor)
                return None
            time.sleep(pause)
            pause = min(pause * 1.5, 0.02)
        else:
            return descriptor


def release(descriptor: int) -> None:
    fcntl.flock(descriptor, fcntl.LOCK_UN)
    os.close(descriptor)


@contextmanager
def held(path: Path, patience: float) -> Iterator[bool]:
    descriptor = acquire(path, patience)
    if descriptor is None:
        yield False
        return
    # If we are killed, a git that we started keeps the lock until it has finished.
    os.set_inheritable(descriptor, True)
    try:
        yield True
    finally:
        release(descriptor)


def is_held(path: Path) -> bool:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False


def wait_for_release(path: Path) -> None:
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
