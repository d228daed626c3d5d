"""What `copy` and `setup` put into a worktree. It is no part of the task."""

from __future__ import annotations

import hashlib
import os
import re
import stat
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from mdproto.git import status
from mdproto.git.wrapper import EXCLUDED
from mdproto.project import storage
from mdproto.project.project import Project

_SMALL = 256 * 1024  # up to this size a file is hashed, since tools often write the same text again
_MANY = 200  # files in a new folder, above which the folder is noted and not each file


class SetupFiles:
    """The paths that appear between `begin` and `finish`. `made` has a file's fingerprint, or a `folder/`'s time."""

    def __init__(self, project: Project) -> None:
        self.repo, self._path = project.repo, project.private_dir / "furnishings.json"
        record = storage.read_record(self._path) or {}
        self.made: dict[str, str] = record.get("made", {})
        self._before: list[str] | None = record.get("before")  # what was somebody's work at `begin`

    def begin(self, *, is_new: bool) -> None:
        if self._before is None:
            paths = () if is_new and not self._path.exists() else status.codes(self.repo)
            before = [path for path in paths if not self.is_untouched(path)]
            storage.write_record(self._path, {"made": self.made, "before": before})

    def finish(self) -> None:
        if self._before is not None:
            storage.write_record(self._path, {"made": self.so_far(status.codes(self.repo)).made})

    def hide_from_git(self) -> None:
        """Write the run's excludes file: the user's own patterns, then these paths, which `git add -A` then skips."""
        default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
        users = self.repo.maybe("config", "--type=path", "--get", "core.excludesFile") or default
        patterns = ("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?") for path in self.made)
        text = "\n".join([storage.read_text(self.repo.root / users) or "", *patterns, ""])
        storage.write_text(self._path.with_name(EXCLUDED), text)

    def so_far(self, codes: Mapping[str, str]) -> SetupFiles:
        """Add what has appeared since `begin`, if `finish` has not been called yet."""
        if self._before is None:
            return self
        root, now, before = self.repo.root, str(time.time_ns()), set(self._before)
        # What is staged or in conflict comes from a merge.
        new = [path for path, code in codes.items() if code[0] in " ?!" and self._folder_of(path) is None]
        new = [path for path in new if path not in before]
        crowds = Counter(folder for path in new if codes[path] == status.UNTRACKED for folder in folders_of(path))
        if any(count > _MANY for count in crowds.values()):
            wholly_new = self.repo.items("ls-files", "-z", "--others", "--directory", "--exclude-standard")
            used = {folder for path in before for folder in folders_of(path)}
            self.made |= {folder: now for folder in wholly_new if crowds[folder] > _MANY and folder not in used}
        for path in new:
            if self._folder_of(path) is None:
                self.made[path] = now if path.endswith("/") else _fingerprint(root / path)
        self._before = None
        return self

    def _folder_of(self, path: str) -> str | None:
        return next((folder for folder in folders_of(path) if folder in self.made), None)

    def entry_of(self, path: str) -> str | None:
        """The key in `made` that covers `path`: the path itself, or a folder above it."""
        return path if path in self.made else self._folder_of(path)

    def is_untouched(self, path: str) -> bool:
        entry, file = self.entry_of(path), self.repo.root / path
        if entry is None or not entry.endswith("/"):
            return entry is not None and self.made[entry] == _fingerprint(file)
        try:
            return file.lstat().st_ctime_ns <= int(self.made[entry])
        except OSError:
            return False


def folders_of(path: str) -> Iterator[str]:
    """`a/` and `a/b/`, for `a/b/c` and for `a/b/`."""
    return (path[: at + 1] for at, letter in enumerate(path) if letter == "/")


def _fingerprint(path: Path) -> str:
    try:
        found = path.lstat()
        if stat.S_ISLNK(found.st_mode):
            return f"-> {os.readlink(path)}"
        if stat.S_ISREG(found.st_mode) and found.st_size <= _SMALL:
            return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return "unreadable"
    return f"{found.st_size} {found.st_mtime_ns}"
