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

from mdproto.supervisor.environment.node import MODULES
from mdproto.supervisor.environment.redirect import is_environment

_LONG_AGO = 10**9  # an access time in nanoseconds, which the next read of the file replaces
# An installer may only ask whether one of these exists, which leaves no trace.
_MANIFESTS = re.compile(
    r".*[.-]lock(\..*|b)?|.*(requirements|constraints).*|package\.json|npm-shrinkwrap\.json|pnpm-workspace\.yaml"
    r"|pyproject\.toml|setup\.(py|cfg)|(uv|poetry|pdm|bunfig)\.toml|Pipfile|\.(npm|yarn|nvm)rc.*|\..*-versions?|\.git.+"
)
_PYTHON_PROJECTS = ("pyproject.toml", "setup.py", "setup.cfg")
_GIT_COMMAND = re.compile(r"trace: built-in: git (\S+)")
_READS_NO_COMMIT = {"config", "version"}


class Before(NamedTuple):
    files: dict[str, list[int]]  # each path's mode, size, and times of change
    sees_reads: bool


class Trace(NamedTuple):
    inputs: dict[str, str]  # each path that it read, and its digest
    made: list[str]  # the new files and folders, without what is in them
    any_modules: list[str]  # the folders in which a new or deleted Python module changes nothing that it made


def walk(root: Path, inside: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Every path below `root`, following no link. A folder comes before its files, and the caller may delete it."""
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
    """Set every access time far back, so that `finish` can tell what was read."""
    files = {}
    for path, found in [*walk(root), (".", root.lstat())]:
        os.utime(root / path, ns=(_LONG_AGO, found.st_mtime_ns), follow_symlinks=False)
        files[path] = _facts((root / path).lstat())
    return Before(files, _sees_reads(scratch))


def _facts(found: os.stat_result) -> list[int]:
    return [found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns]


def _sees_reads(scratch: Path) -> bool:
    """Whether reads leave a trace. Some disks keep no access times, and on some `cp` clones a file unread."""
    probe = scratch / "probe"
    probe.write_text("probe")
    os.utime(probe, ns=(_LONG_AGO, probe.stat().st_mtime_ns))
    subprocess.run(["/bin/cp", probe, scratch / "probe.copy"], capture_output=True)
    return probe.stat().st_atime_ns != _LONG_AGO


def finish(root: Path, before: Before, named: str) -> Trace | None:
    """What `setup` did since `begin`, or None if it changed or deleted a file. `named` is the command's text."""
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
    any_modules = _folders_of_unread_modules(before, read) if all(_is_an_install(root / p) for p in made) else set()
    inputs = {path: digest(root, path, new, any_modules=path in any_modules) for path in read}
    return Trace(inputs, made, sorted(any_modules))


def _is_an_install(made: Path) -> bool:
    return made.name in (MODULES, "__pycache__") or made.suffix == ".egg-info" or is_environment(str(made))


def _folders_of_unread_modules(before: Before, read: set[str]) -> set[str]:
    """An editable install lists `tests/` and each package, but copies none of their modules.

    A project's top folder is left out, since the modules there are installed by name.
    """
    tops = {os.path.dirname(path) for path in before.files if os.path.basename(path) in _PYTHON_PROJECTS}
    folders = {os.path.dirname(path) for path in before.files if _is_a_module(path) and path not in read}
    return (folders & read) - tops


def _is_a_module(path: str) -> bool:
    return path.endswith(".py") and os.path.basename(path) != "__init__.py"


def always_counted(paths: Iterable[str], named: str) -> list[str]:
    """The inputs that count even if they were not read: manifests, and paths that the command names."""
    words = {os.path.normpath(word) for word in re.findall(r"[\w./@-]+", named)} - {"."}
    return sorted(path for path in paths if path in words or _MANIFESTS.fullmatch(os.path.basename(path)))


def digest(root: Path, path: str, leaving_out: Iterable[str] = (), *, any_modules: bool = False) -> str:
    """A digest of a file's bytes, a link's target or a folder's names. `any_modules` skips Python modules' names."""
    file = root / path
    try:
        if file.is_symlink():
            return f"-> {file.readlink()}"
        if file.is_dir():
            names = sorted(n for n in os.listdir(file) if os.path.normpath(f"{path}/{n}") not in leaving_out)
            if any_modules:
                names = [name for name in names if not _is_a_module(name)]
            return hashlib.sha256(ascii(names).encode()).hexdigest()
        if not file.is_file():
            return "absent"
        with file.open("rb") as opened:
            return f"{file.stat().st_mode:o} {hashlib.file_digest(opened, 'sha256').hexdigest()}"
    except OSError:
        return "unreadable"


def asked_git(log: Path) -> bool:
    """Whether git's trace shows that `setup` asked about the commit. That leaves no access time in the worktree."""
    return log.exists() and not _READS_NO_COMMIT.issuperset(_GIT_COMMAND.findall(log.read_text("utf-8", "replace")))
