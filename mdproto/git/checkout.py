"""Bringing a checkout's files along when its branch moves, without overwriting anyone's work."""

from __future__ import annotations

import os

from mdproto.git import objects
from mdproto.git.repository import Repository
from mdproto.git.run import GitError, encode


def in_the_way(repo: Repository, old: str, new: str) -> list[str]:
    """Paths with uncommitted work that going from `old` to `new` would overwrite."""
    paths = set(repo.paths_between(old, new))
    added = repo.items("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", old, new)
    # Git would overwrite an ignored file without a word.
    occupied = {path for path in added if os.path.islink(repo.root / path) or (repo.root / path).is_file()}
    folders = {path[:at] for path in paths for at, letter in enumerate(path) if letter == "/"}
    dirty = {
        path
        for path in repo.uncommitted_paths()
        if path in paths or path in folders or any(path[:at] in paths for at, c in enumerate(path) if c == "/")
    }
    return sorted(occupied | dirty)


def advance(repo: Repository, old: str, new: str) -> None:
    """Safe to repeat after an interruption."""
    try:
        repo.call("update-index", "-q", "--refresh", ok=(0, 1))
        repo.call("read-tree", "-m", "-u", old, new)
    except GitError as error:
        if "index.lock" in error.stderr:
            raise
        _advance_each(repo, old, new)


def _advance_each(repo: Repository, old: str, new: str) -> None:
    """A file that holds neither version was edited meanwhile, and stays as it is."""
    paths = repo.paths_between(old, new)
    before, after = objects.tree_entries(repo, old), objects.tree_entries(repo, new)
    objects.stage(repo, {path: after.get(path) for path in paths}, new)
    stale = []
    for path in paths:
        file = repo.root / path
        held = repo.text("hash-object", "--", path) if file.is_file() and file.stat().st_size else None
        if held is None or (path in before and held == before[path].oid):
            if path in after:
                stale.append(path)
            elif not file.is_dir():
                file.unlink(missing_ok=True)
    repo.call("checkout-index", "-f", "-u", "-z", "--stdin", stdin=encode("".join(f"{p}\0" for p in stale)))
