"""A diff, file by file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from mdproto.git.run import Git, decode

_DIFF = ("diff-tree", "-r", "--root", "--no-commit-id", "--no-renames", "--diff-merges=first-parent")


class Patch(NamedTuple):
    path: str
    added: int
    removed: int
    hunks: str | None  # empty for a binary file or a change of mode; None if left out for its size


def patches(
    git: Git, old: str | None, new: str, wanted: Callable[[str], bool], *, files: int, lines: int
) -> list[Patch]:
    """With no `old`, what `new` itself changes. Hunks are read for at most this many files and changed lines."""
    commits = (old, new) if old else (new,)
    found, chosen = [], list[str]()
    for added, removed, path in (row.split("\t", 2) for row in git.items(*_DIFF, "-z", "--numstat", *commits)):
        if wanted(path):
            found.append(patch := Patch(path, int(added.strip("-") or 0), int(removed.strip("-") or 0), None))
            if len(chosen) < files and patch.added + patch.removed <= lines:
                lines -= patch.added + patch.removed
                chosen.append(path)
    text = decode(git.call(*_DIFF, "-p", *commits, "--", *chosen).stdout) if chosen else ""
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
