"""What is in a worktree and in none of its commits, sorted by who put it there."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mdproto.git import status, submodules
from mdproto.git.repository import Repository
from mdproto.git.run import nul_separated
from mdproto.project.project import Project
from mdproto.protocol.vocabulary import Layout
from mdproto.supervisor.worktrees.byproducts import is_cache, is_output
from mdproto.supervisor.worktrees.setup_files import SetupFiles, folders_of

HUGE = 20 * 1024 * 1024  # a file above this is never put into git by us
_ALL_TOGETHER = 5 * HUGE
_MOST_LISTED, _MOST_LOOKED_AT = 1000, 20_000
_ADD = (
    *status.UNHIDDEN,
    *("-c", "core.safecrlf=false"),
    *("add", "-A", "--sparse", "--ignore-errors", "--pathspec-from-file=-", "--pathspec-file-nul"),
)


class LeftOut(NamedTuple):
    uncommitted: list[str]
    ignored: list[str]


class Leftovers:
    """A worktree's uncommitted files at one moment. `index` comes from `status.own_index`; nothing else is changed."""

    def __init__(self, home: Path, project: Project, index: dict[str, str] | None = None) -> None:
        self.home, self.repo, self.root = home, project.repo, project.root
        self._index = index
        self.codes = status.codes(self.repo, index)
        self.setup_files = SetupFiles(project).so_far(self.codes)
        self.output: list[str] = []  # of builds and tests, which `ignored` has passed over
        self._is_cache = cache(lambda path: is_cache(self.root / path))

    def left_out(self, layout: Layout, copies: Iterable[str]) -> LeftOut:
        named = tuple(_named(self.home, copies))
        uncommitted = (
            path
            for path in self.changed()
            if not layout.reads(path)
            and not (self.codes[path] == status.UNTRACKED and f"{path}/".startswith(named) and self._pm_has(path))
        )
        ignored = self.ignored(_MOST_LOOKED_AT)
        return LeftOut(list(islice(uncommitted, _MOST_LISTED)), sorted(islice(ignored, _MOST_LISTED)))

    def changed(self) -> Iterator[str]:
        """Changed and untracked paths that an agent or the PM wrote."""
        for path, code in self.codes.items():
            if code == status.IGNORED or (code == status.UNTRACKED and self._cache_of(path)):
                continue
            if code[0] not in " ?" or not self.setup_files.is_untouched(path):
                yield path

    def not_for_git(self) -> set[str]:
        """Paths that our commits leave out though git does not ignore them: caches, setup's files and huge ones."""
        written, found, sizes = set(self.changed()), set(), []
        for path, code in self.codes.items():
            if code == status.UNTRACKED and (entry := self._cache_of(path) or self.setup_files.entry_of(path)):
                found.add(entry)
            elif path in written:
                with suppress(OSError):
                    sizes.append(((self.root / path).lstat().st_size, path))
            elif code != status.IGNORED:
                found.add(path)
        total = 0
        for size, path in sorted(sizes):
            total += size
            if size > HUGE or total > _ALL_TOGETHER:
                found.add(path)
        return found

    def stage(self, also: Collection[str] = ()) -> None:
        """Add the task's files to our copy of the index. Git may fail on some or all of them."""
        repo, env, refused = self.repo, self._index, self.not_for_git()
        assert env
        if staged := [path for path in refused if self.codes.get(path, " ")[0] == "A"]:
            repo.call("update-index", "--force-remove", "--", *staged, env=env)
        if any(code != status.IGNORED for code in self.codes.values()):
            paths = nul_separated([".", *(f":(exclude,literal){path}" for path in refused)])
            repo.call(*_ADD, stdin=paths, env=env | {"GIT_LITERAL_PATHSPECS": "0"}, ok=(0, 1, 128))
        if also:
            repo.call(*_ADD, "-f", stdin=nul_separated(also), env=env)

    def only_on_disk(self) -> Iterator[str]:
        """What an agent or the PM wrote that would be lost with the worktree."""
        if changed := list(self.changed()):
            refused = self.not_for_git()
            self.stage()
            refused |= {path for path, code in status.codes(self.repo, self._index).items() if code[1] not in " !"}
            for path in changed:
                is_refused = path in refused or not refused.isdisjoint(folders_of(path))
                if is_refused and os.path.lexists(self.root / path) and not self._pm_has(path):
                    yield path
        yield from self.ignored()

    def ignored(self, most: int | None = None) -> Iterator[str]:
        """Files that git does not see, and that an agent or the PM wrote. At most `most` per folder are looked at."""
        for top in _unseen_by_git(self.repo, self.codes):
            if not self._cache_of(top):
                files = islice(self._files(top), most)
                yield from (
                    path for path in files if not self.setup_files.is_untouched(path) and not self._pm_has(path)
                )

    def _files(self, path: str) -> Iterator[str]:
        file = self.root / path
        if is_cache(file) or file.name == ".git":
            return
        if is_output(file):
            if not self.setup_files.entry_of(path):
                self.output.append(path)
        elif not path.endswith("/"):
            if os.path.isfile(file) or os.path.islink(file):
                yield path
        elif os.path.lexists(file / ".git") and not self.setup_files.entry_of(path):
            yield path
        else:
            with suppress(OSError), os.scandir(file) as entries:
                for entry in entries:
                    ending = "/" if entry.is_dir(follow_symlinks=False) else ""
                    yield from self._files(path + entry.name + ending)

    def _cache_of(self, path: str) -> str | None:
        return next((part for part in (*folders_of(path), path) if self._is_cache(part)), None)

    def _pm_has(self, path: str) -> bool:
        """Whether the PM's checkout has an identical file."""
        ours, theirs = self.root / path, self.home / path
        try:
            if ours.is_symlink():
                return ours.readlink() == theirs.readlink()
            same_time = ours.stat().st_mtime_ns == theirs.stat().st_mtime_ns
            return (same_time or ours.stat().st_size <= HUGE) and filecmp.cmp(ours, theirs)
        except OSError:
            return False


def _unseen_by_git(repo: Repository, codes: Mapping[str, str]) -> Iterator[str]:
    """Ignored paths, also in the repositories inside, and the folders of submodules that are not checked out."""
    yield from (path for path, code in codes.items() if code == status.IGNORED)
    clones = (path for path, code in codes.items() if code == status.UNTRACKED and path.endswith("/"))
    for folder in (*(f"{path}/" for path in submodules.pointers(repo)), *clones):
        if not (repo.root / folder / ".git").exists():
            yield folder
        elif ((inner := Repository.find(repo.root / folder)).git_dir / "index").exists():
            yield from (folder + path for path in _unseen_by_git(inner, status.codes(inner)))


def _named(home: Path, patterns: Iterable[str]) -> Iterator[str]:
    for pattern in patterns:
        with suppress(ValueError, NotImplementedError, IndexError):  # a run says what is wrong with it
            yield from (f"{path.relative_to(home).as_posix()}/" for path in home.glob(pattern))
