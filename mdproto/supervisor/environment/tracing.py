"""What a `setup` read and what it made, found by looking at the worktree before and after."""

from __future__ import annotations

import hashlib
import os
import re
import stat
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_LONG_AGO = 10**9  # an access time in nanoseconds, which the next read of the file replaces
# An installer may only ask whether one of these exists, which leaves no trace.
_MANIFESTS = re.compile(
    r".*[.-]lock(\..*|b)?|.*(requirements|constraints).*|package\.json|npm-shrinkwrap\.json|pnpm-workspace\.yaml"
    r"|pyproject\.toml|setup\.(py|cfg)|(uv|poetry|pdm|bunfig)\.toml|Pipfile|\.(npm|yarn|nvm)rc.*|\..*-versions?|\.git.+"
)
_GIT_COMMAND = re.compile(r"trace: built-in: git (\S+)")
_READS_NO_COMMIT = {"config", "version"}


class Before(NamedTuple):
    files: dict[str, list[int]]  # each path's mode, size, and times of change
    sees_reads: bool


class Trace(NamedTuple):
    inputs: dict[str, str]  # each path that it read, and its digest
    made: list[str]  # the new files and folders, without what is in them


def walk(root: Path, inside: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """A folder comes before its files, and may be deleted by then. No link is followed."""
    try:
        with os.scandir(root / inside) as listing:
            entries = [(f"{inside}{entry.name}", entry.stat(follow_symlinks=False)) for entry in listing]
    except (FileNotFoundError, NotADirectoryError):
        return
    for path, found in entries:
        if path != ".git":
            yield path, found
            if stat.S_ISDIR(found.st_mode):
                yield from walk(root, f"{path}/")


def begin(root: Path, scratch: Path) -> Before:
    files = {}
    for path, found in [*walk(root), (".", root.lstat())]:
        os.utime(root / path, ns=(_LONG_AGO, found.st_mtime_ns), follow_symlinks=False)
        files[path] = _facts((root / path).lstat())
    return Before(files, _sees_reads(scratch))


def _facts(found: os.stat_result) -> list[int]:
    return [found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns]


def _sees_reads(scratch: Path) -> bool:
    """Not on a disk that keeps no access times, or where `cp` shares a file's blocks without reading them."""
    probe = scratch / "probe"
    probe.write_text("probe")
    os.utime(probe, ns=(_LONG_AGO, probe.stat().st_mtime_ns))
    subprocess.run(["/bin/cp", probe, scratch / "probe.copy"], capture_output=True)
    return probe.stat().st_atime_ns != _LONG_AGO


def finish(root: Path, before: Before, named: str) -> Trace | None:
    """None if it changed or deleted a file that was there. `named` is the text of the command."""
    read = set(always_counted(before.files, named))
    for path, old in before.files.items():
        try:
            found = (root / path).lstat()
        except OSError:
            return None
        now, is_folder = _facts(found), stat.S_ISDIR(found.st_mode)
        if now[0] != old[0] or (not is_folder and now[:3] != old[:3]):
            return None
        # A hard link reads nothing, but shows in the file's ctime.
        if not before.sees_reads or found.st_atime_ns != _LONG_AGO or (not is_folder and now != old):
            read.add(path)
    lookalikes: dict[tuple[str, int], list[str]] = {}
    for path, old in before.files.items():
        if stat.S_ISREG(old[0]) and old[1]:
            lookalikes.setdefault((os.path.basename(path), old[1]), []).append(path)
    made = []
    for path, found in walk(root):
        if path not in before.files:
            read.update(lookalikes.get((os.path.basename(path), found.st_size), ()))  # a clone reads nothing either
            if (os.path.dirname(path) or ".") in before.files:
                made.append(path)
    new = set(made)
    return Trace({path: digest(root, path, new) for path in read}, made)


def always_counted(paths: Iterable[str], named: str) -> list[str]:
    words = {os.path.normpath(word) for word in re.findall(r"[\w./@-]+", named)} - {"."}
    return sorted(path for path in paths if path in words or _MANIFESTS.fullmatch(os.path.basename(path)))


def digest(root: Path, path: str, leaving_out: Iterable[str] = ()) -> str:
    """Of a file's bytes, a link's target or a folder's names."""
    file = root / path
    try:
        if file.is_symlink():
            return f"-> {file.readlink()}"
        if file.is_dir():
            names = sorted(n for n in os.listdir(file) if os.path.normpath(f"{path}/{n}") not in leaving_out)
            return hashlib.sha256(ascii(names).encode()).hexdigest()
        if not file.is_file():
            return "absent"
        with file.open("rb") as opened:
            return f"{file.stat().st_mode:o} {hashlib.file_digest(opened, 'sha256').hexdigest()}"
    except OSError:
        return "unreadable"


def asked_git(log: Path) -> bool:
    """By git's own trace. What git gives of a commit is not read from the worktree's files."""
    return log.exists() and not _READS_NO_COMMIT.issuperset(_GIT_COMMAND.findall(log.read_text("utf-8", "replace")))
