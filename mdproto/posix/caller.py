"""Who started this process. A hook is told neither git's command line nor the login."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def git_arguments() -> list[str]:
    """The arguments of the nearest git above this process."""
    with suppress(OSError):
        for argv in _command_lines():
            if argv and os.path.basename(argv[0]) == "git":
                return argv[1:]
    return []


def _command_lines() -> Iterator[list[str]]:
    if not os.path.exists("/proc/self/stat"):
        import psutil

        with suppress(psutil.Error):
            yield from (parent.cmdline() for parent in psutil.Process().parents())
        return
    # psutil would add a third to the time of the commit hook.
    pid = os.getppid()
    while pid:
        yield os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")[:-1]
        pid = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])


def unix_user() -> str:
    """From the process's id: a client may be able to set USER."""
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return str(os.getuid())
