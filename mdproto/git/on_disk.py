"""Finding the uncommitted work that a checkout would overwrite."""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from mdproto.git.objects import LINK_TO_REPOSITORY, Entry, index_env, index_rows
from mdproto.git.repository import Repository

# Each of these lets git believe that a file is unchanged without looking, or writes beside the real index.
PLAIN_INDEX = tuple(
    word for key in ("fsmonitor", "ignoreStat", "splitIndex", "untrackedCache") for word in ("-c", f"core.{key}=false")
)


class EntryChange(NamedTuple):
    before: Entry | None
    after: Entry | None


class Indexed(NamedTuple):
    entry: Entry
    tag: str  # of `git ls-files -v`

    @property
    def skips_worktree(self) -> bool:
        return self.tag in "Ss"


def changes(repo: Repository, old: str, new: str) -> dict[str, EntryChange]:
    options = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
    cells, found = iter((repo.about(("diff-tree", *options), old, new) or "").split("\0")[:-1]), {}
    for details, path in zip(cells, cells, strict=True):
        old_mode, new_mode, old_oid, new_oid, status = details[1:].split()
        before, after = Entry(old_mode, old_oid), Entry(new_mode, new_oid)
        found[path] = EntryChange(None if status == "A" else before, None if status == "D" else after)
    return found


def read_index(repo: Repository) -> dict[str, Indexed]:
    found = {}
    for row in repo.items("ls-files", "-z", "--stage", "-v"):
        details, _, path = row.partition("\t")
        tag, mode, oid, stage = details.split()
        found[path] = Indexed(Entry(mode, oid if stage == "0" else ""), tag)  # a conflict equals no version
    return found


def is_file(entry: Entry | None) -> bool:
    return entry is not None and entry.mode != LINK_TO_REPOSITORY


def parents(path: str) -> list[str]:
    """The folders above `path`, the outermost first."""
    return [path[:at] for at, letter in enumerate(path) if letter == "/"]


def look(path: Path) -> os.stat_result | None:
    try:
        return path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None


def barrier(root: Path, path: str) -> str | None:
    """The file, link or other repository that stands where a folder above `path` should be."""
    for parent in parents(path):
        if not (found := look(root / parent)):
            break
        if not stat.S_ISDIR(found.st_mode) or os.path.lexists(root / parent / ".git"):
            return parent
    return None


@contextmanager
def scratch_folder(repo: Repository) -> Iterator[Path]:
    """A temporary folder inside `.git`. Hold the write lock: its next holder clears what is left here."""
    home = repo.git_dir / "mdproto" / "checkout"
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home) as folder:
        yield Path(folder)


def clear_scratch(repo: Repository) -> None:
    shutil.rmtree(repo.git_dir / "mdproto" / "checkout", ignore_errors=True)


def holding(repo: Repository, index: Mapping[str, Indexed], wanted: Mapping[str, Entry]) -> set[str]:
    """The paths whose file is the wanted version. Git compares them, on a copy of the index without flags."""
    if not wanted:
        return set()
    with scratch_folder(repo) as folder:
        env = index_env(folder / "index")
        with suppress(FileNotFoundError):
            shutil.copy2(repo.git_dir / "index", folder / "index")
        if afresh := {path: entry for path, entry in wanted.items() if index.get(path) != Indexed(entry, "H")}:
            repo.call(*PLAIN_INDEX, "update-index", "-z", "--index-info", stdin=index_rows(afresh, ""), env=env)
        repo.call(*PLAIN_INDEX, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh", env=env)
        differing = repo.items(*PLAIN_INDEX, "diff-files", "-z", "--name-only", "--ignore-submodules=all", env=env)
    return wanted.keys() - set(differing)


def in_the_way(repo: Repository, changed: Mapping[str, EntryChange]) -> list[str]:
    """The uncommitted paths that the change would overwrite, remove or write through."""
    root, index = repo.root, read_index(repo)
    files = {path: before for path, (before, _) in changed.items() if before and is_file(before)}
    intact = holding(repo, index, files)
    found = set()
    for path, (before, _) in changed.items():
        indexed = index.get(path)
        left_out = indexed and indexed.skips_worktree and not look(root / path)
        if (indexed and indexed.entry) != before or (path in files and path not in intact and not left_out):
            found.add(path)
    # By inode, since a disk may take two spellings for one name.
    going = {_identity(root / path) for path in intact if not is_file(changed[path].after)}
    for path, (before, after) in changed.items():
        if after and (blocked := barrier(root, path)):
            found |= set() if _identity(root / blocked) in going else {blocked}
        elif after and (not before or is_file(before) != is_file(after)):
            found.update(_other_files(root, path, going))
    added = {path for path, (before, _) in changed.items() if not before}
    folders = {parent for path in added for parent in parents(path)}
    staged = index.keys() - changed.keys() if added else ()
    return sorted(found | {path for path in staged if path in folders or not added.isdisjoint(parents(path))})


def _identity(path: Path) -> tuple[int, int]:
    found = path.lstat()
    return found.st_dev, found.st_ino


def _other_files(root: Path, path: str, going: Collection[tuple[int, int]]) -> Iterator[str]:
    """A file at or below `path` that the change does not remove itself. Only the first is named."""
    if not (found := look(root / path)):
        return
    if not stat.S_ISDIR(found.st_mode):
        yield from [] if _identity(root / path) in going else [path]
    elif os.path.lexists(root / path / ".git"):
        yield path
    else:
        inner = (
            stranger
            for name in sorted(os.listdir(root / path))
            for stranger in _other_files(root, f"{path}/{name}", going)
        )
        yield from filter(None, [next(inner, None)])


def submodules_behind(repo: Repository) -> Iterator[str]:
    """Submodules checked out at an earlier commit than the index names. One that is ahead is somebody's work."""
    index = read_index(repo) if (repo.root / ".gitmodules").exists() else {}
    for path, (entry, _) in index.items():
        if not is_file(entry) and entry.oid and (repo.root / path / ".git").exists():
            inner = Repository.find(repo.root / path)
            head = inner.head()
            if head and head != entry.oid and (not inner.commit_of(entry.oid) or inner.is_ancestor(head, entry.oid)):
                yield path
