"""Starting a process that outlives us, and keeping hold of everything that it starts."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def detach(argv: Sequence[str], cwd: Path, lock: int, stdin: bytes) -> subprocess.Popen[bytes]:
    """Start it in a session of its own, where Ctrl-C does not reach it. It holds `lock` while it lives."""
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(
        argv, cwd=cwd, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, pass_fds=[lock], start_new_session=True
    )
    assert child.stdin
    with child.stdin:
        child.stdin.write(stdin)
    return child


def adopt_orphans() -> None:
    """Become the parent of daemons started below us, and ignore the signals that are sent to end them."""
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def reap(main: int) -> tuple[int | None, bool]:
    """Collect children that have ended: the exit code of `main` if it was one, and whether any are left."""
    code = None
    while True:
        try:
            pid, status = os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return code, False
        if not pid:
            return code, True
        if pid == main:
            code = os.waitstatus_to_exitcode(status)


def child_alarm() -> int:
    """A descriptor that becomes readable when a child ends."""
    readable, writable = os.pipe()
    os.set_blocking(writable, False)
    signal.set_wakeup_fd(writable, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    return readable


def shell_argv(line: str) -> tuple[str, ...]:
    return "/bin/sh", "-c", line


STOP_SIGNALS = {signal.SIGINT: 130, signal.SIGTERM: 0, signal.SIGHUP: 0}  # and the exit code that each gives
