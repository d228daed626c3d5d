"""What differs between a tree and the index or another tree, with the new entries."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from mdproto.git.objects import Entry, index_env
from mdproto.git.run import Git

Changes = dict[str, Entry | None]  # by path; None is a removal

_RAW = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")


def staged(git: Git, index: Path | None, tree: str | None) -> Changes:
    """From `tree`, or from nothing, to the index. A path that is still in conflict counts as unchanged."""
    options = ("--cached", "--ita-invisible-in-index", "--diff-filter=u")
    return _read(git.items("diff-index", *_RAW, *options, tree or _empty_tree(git), "--", env=index_env(index)))


def committed(git: Git, commit: str, tree: str | None) -> Changes:
    return _read(git.items("diff-tree", *_RAW, tree or _empty_tree(git), commit, "--"))


def of_each(git: Git, commits: Sequence[str]) -> dict[str, Changes]:
    """What each commit changes, in one call. A merge changes nothing."""
    stdin = "".join(f"{commit}\n" for commit in commits).encode()
    cells = iter(git.items("diff-tree", *_RAW, "--root", "--stdin", stdin=stdin))
    found: dict[str, Changes] = {commit: {} for commit in commits}
    current: Changes = {}
    for cell in cells:
        if cell.startswith(":"):
            current[next(cells)] = _entry(cell)
        else:
            current = found[cell]
    return found


def _read(items: list[str]) -> Changes:
    cells: Iterator[str] = iter(items)
    return {path: _entry(details) for details, path in zip(cells, cells, strict=True)}


def _entry(details: str) -> Entry | None:
    _, mode, _, oid, status = details.split()
    return None if status == "D" else Entry(mode, oid)


def _empty_tree(git: Git) -> str:
    return git.text("hash-object", "-t", "tree", "--stdin")
