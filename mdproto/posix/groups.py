"""Running a command that may hang or ask for a password."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

_LOOK_EVERY = 0.2


def run_unattended(
    argv: Sequence[str], env: Mapping[str, str], give_up: Callable[[], bool]
) -> subprocess.CompletedProcess[bytes] | None:
    """Run it with no terminal to prompt on. Once `give_up` is true, end it and its children, and return None."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        argv, env=env, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
    ) as child:
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    output, errors = child.communicate(timeout=_LOOK_EVERY)
                    return subprocess.CompletedProcess(argv, child.returncode, output, errors)
                if give_up():
                    return None
        finally:
            if child.returncode is None:
                _end(child)


def _end(child: subprocess.Popen[bytes]) -> None:
    # SIGTERM comes first, so that git removes its lock files.
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, number)
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.5)
