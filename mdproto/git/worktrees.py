"""Linked worktrees and diffs, through GitPython. Nothing here is on the path of `check` or a verb."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path

from git import Git as Porcelain
from git import GitCommandError

from mdproto.git.run import GitError


def _run(root: Path, *args: str) -> str:
    try:
        return str(Porcelain(root).execute(["git", "-c", "core.quotePath=false", *args]))
    except GitCommandError as error:
        raise GitError(args[0], str(error.stderr).strip().removeprefix("stderr: ").strip("'")) from None


def add(root: Path, path: Path, revision: str, *, detach: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Forced twice, it takes the place of a worktree that was deleted or whose making was cut short.
    _run(root, "worktree", "add", "-q", "-f", "-f", *["--detach"] * detach, str(path), revision)


def remove(root: Path, path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    if path in checkouts(root):
        _run(root, "worktree", "remove", "-f", "-f", str(path))


def checkouts(root: Path) -> dict[Path, str | None]:
    """Each worktree, and the branch that it has checked out."""
    found: dict[Path, str | None] = {}
    for block in _run(root, "worktree", "list", "--porcelain", "-z").split("\0\0"):
        fields = dict(line.partition(" ")[::2] for line in block.split("\0"))
        if "worktree" in fields:
            found[Path(fields["worktree"])] = fields.get("branch")
    return found


def diff(root: Path, old: str, new: str, excluding: Sequence[str] = ()) -> str:
    paths = (f":(top,exclude){folder}" for folder in excluding)
    patch = _run(root, "diff", "--no-color", "--no-ext-diff", "--no-textconv", old, new, "--", *paths)
    return patch and patch + "\n"
