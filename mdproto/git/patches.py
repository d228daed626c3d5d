"""A diff, file by file."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mdproto.git.repository import Repository
from mdproto.git.run import Git, decode

_SHOW_ALL = ("-c", "core.quotePath=false", "-c", "core.attributesFile=", "-c", "core.bigFileThreshold=512m")
_DIFF = (*_SHOW_ALL, "diff-tree", "-r", "--ignore-submodules=none")


class Patch(NamedTuple):
    path: str
    added: int
    removed: int
    hunks: str | None  # empty for a binary file or a change of mode; None if left out for its size


def _diff_tree(repo: Repository, *args: str) -> str:
    """Run where git finds no attributes, whose `-diff` would show a changed file as binary."""
    env = {"GIT_INDEX_FILE": str(repo.common_dir / "none")}
    if not (repo.common_dir / "info" / "attributes").exists():
        env |= dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE"), str(repo.common_dir))  # for `safe.bareRepository`
        return decode(Git(repo.common_dir).call(*_DIFF, *args, env=env).stdout)
    # No option turns that file off, so an empty repository borrows the objects.
    with TemporaryDirectory() as empty:
        hashing = repo.text("rev-parse", "--show-object-format")
        repo.call("init", "-q", "--bare", "--template=", f"--object-format={hashing}", empty)
        env |= {"GIT_DIR": empty, "GIT_OBJECT_DIRECTORY": str(repo.common_dir / "objects")}
        return decode(repo.call(*_DIFF, *args, env=env).stdout)


def diff(repo: Repository, old: str, new: str) -> str:
    return _diff_tree(repo, "-p", "-M", old, new)


def patches(repo: Repository, old: str, new: str, *, files: int, lines: int) -> list[Patch]:
    """Hunks are read for at most this many files and changed lines."""
    found, chosen = [], list[str]()
    for row in _diff_tree(repo, "--no-renames", "-z", "--numstat", old, new).split("\0")[:-1]:
        added, removed, path = row.split("\t", 2)
        found.append(patch := Patch(path, int(added.strip("-") or 0), int(removed.strip("-") or 0), None))
        if len(chosen) < files and patch.added + patch.removed <= lines:
            lines -= patch.added + patch.removed
            chosen.append(path)
    text = _diff_tree(repo, "--no-renames", "-p", old, new, "--", *chosen) if chosen else ""
    hunks = {path: patch.hunks for path, patch in zip(chosen, read_patches(text), strict=False)}
    return [patch._replace(hunks=hunks.get(patch.path)) for patch in found]


def read_patches(text: str) -> Iterator[Patch]:
    """The files in the output of `git diff`. A path that git has quoted stays so."""
    # A file that becomes a link has two sections, under the same first line.
    for names, parts in groupby(("\n" + text).split("\ndiff --git ")[1:], key=lambda part: part.partition("\n")[0]):
        hunks = "\n".join(filter(None, map(_hunks, parts)))
        old, new = names[: len(names) // 2], names[len(names) // 2 + 1 :]
        path = new.replace("b/", "", 1) if old[2:] == new[2:] else names
        yield Patch(path, hunks.count("\n+"), hunks.count("\n-"), hunks)


def _hunks(section: str) -> str:
    _, marker, rest = section.partition("\n@@ ")
    return (marker + rest).strip("\n")
