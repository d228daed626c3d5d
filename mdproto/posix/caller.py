"""Looking at other processes: git does not tell a hook its command line, or which user is pushing."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def git_arguments() -> list[str]:
    """The arguments of the nearest git above this process."""
    with suppress(OSError):
        for _, argv in _ancestors():
            if argv and os.path.basename(argv[0]) == "git":
                return argv[1:]
    return []


def ancestor_ids() -> set[int]:
    found = set()
    with suppress(OSError):
        for pid, _ in _ancestors():
            found.add(pid)
    return found


def _ancestors() -> Iterator[tuple[int, list[str]]]:
    if not os.path.exists("/proc/self/stat"):
        import psutil

        with suppress(psutil.Error):
            yield from ((parent.pid, parent.cmdline()) for parent in psutil.Process().parents())
        return
    # psutil would add a third to the time of the commit hook.
    pid = os.getppid()
    while pid:
        yield pid, _command_line(pid)
        pid = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])


def _command_line(pid: int) -> list[str]:
    return os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")[:-1]


def commands_in(folder: Path) -> Iterator[tuple[int, list[str]]]:
    """The processes whose working directory is `folder`, as far as this login may see."""
    place = os.path.realpath(folder)
    if not os.path.exists("/proc/self/stat"):
        import psutil

        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.cwd() == place:
                    yield process.pid, process.cmdline()
        return
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if os.readlink(f"/proc/{name}/cwd") == place:
                yield int(name), _command_line(int(name))


def unix_user() -> str:
    """The login name, from the user id, since a client may be able to set USER."""
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return str(os.getuid())
