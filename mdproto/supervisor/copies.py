"""The files that `copy` names, which git does not bring into a worktree."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from mdproto.errors import Problem
from mdproto.project.project import Project


def _named(home: Project, patterns: Iterable[str]) -> Iterator[Path]:
    for pattern in patterns:
        if not pattern.strip("./") or pattern.startswith("/") or ".." in Path(pattern).parts:
            raise Problem(f"`copy` names {pattern}, which is not inside the project", "Give a path such as .env.")
        yield from home.root.glob(pattern)


def _within(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # A submodule's `.git` is a relative pointer, which leads nowhere from a worktree.
    return [inner for inner in path.rglob("*") if (inner.is_file() or inner.is_symlink()) and inner.name != ".git"]


def copied_files(home: Project, patterns: Iterable[str]) -> list[Path]:
    return [inner for path in _named(home, patterns) for inner in _within(path)]


def copy_missing(home: Project, patterns: Iterable[str], folder: Path) -> None:
    """A link inside a copied folder stays a link: `node_modules` and virtual environments are made of them."""
    for named in _named(home, patterns):
        for source in _within(named):
            target = folder / source.relative_to(home.root)
            if os.path.lexists(target):
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            if source == named or not source.is_symlink():
                shutil.copy2(source, target)
            else:
                points_at = Path(os.path.normpath(source.parent / source.readlink()))
                target.symlink_to(source.readlink() if points_at.is_relative_to(home.root) else points_at)
