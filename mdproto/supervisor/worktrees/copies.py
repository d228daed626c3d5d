"""The files that `copy` names, which git does not bring into a worktree."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from mdproto.errors import Problem
from mdproto.project.project import Project
from mdproto.supervisor.environment import node, python
from mdproto.supervisor.environment.redirect import in_worktree, is_environment
from mdproto.wording import worktrees as words


def _named(home: Project, patterns: Iterable[str]) -> Iterator[Path]:
    for pattern in patterns:
        if not pattern.strip("./") or pattern.startswith("/") or ".." in Path(pattern).parts:
            raise Problem(words.COPY_IS_OUTSIDE(pattern=pattern), words.GIVE_A_PATH_INSIDE())
        yield from home.code.root.glob(pattern)


def _within(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # A submodule's `.git` is a relative pointer, which leads nowhere from a worktree.
    return [inner for inner in path.rglob("*") if (inner.is_file() or inner.is_symlink()) and inner.name != ".git"]


def copied_files(home: Project, patterns: Iterable[str]) -> list[Path]:
    return [inner for path in _named(home, patterns) for inner in _within(path)]


def copy_missing(home: Project, patterns: Iterable[str], folder: Path) -> None:
    """Copy what `folder` lacks. Links inside a folder stay links, as `node_modules` and venvs need."""
    wanted = list(_named(home, patterns))
    deleted = _deleted(home, folder) if wanted else set()
    for named in wanted:
        # A link to the project's own code must not become a copy of the PM's version.
        ours = named.is_symlink() and in_worktree(str(named.resolve()), str(home.code.root), str(folder))
        is_a_link = bool(ours and os.path.isdir(ours))
        sources = [named] if is_a_link else _within(named)
        copied = [each for each in sources if not os.path.lexists(folder / each.relative_to(home.code.root))]
        copied = [each for each in copied if each not in deleted]
        for source in copied:
            target = folder / source.relative_to(home.code.root)
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.is_symlink() and (source != named or is_a_link):
                target.symlink_to(_link_in(folder, home.code.root, source))
            else:
                shutil.copy2(source, target)
                if source.parent.name == ".bin":
                    node.rehome(target, home.code.root, folder)
        for venv in (source.parent for source in copied if source.name == "pyvenv.cfg"):
            python.rehome(venv, folder / venv.relative_to(home.code.root))


def _deleted(home: Project, folder: Path) -> set[Path]:
    """The checkout's files that the worktree's commits deleted and do not ignore. A copy would hide the deletion."""
    repo, tip = Project.at(folder).repo, home.code.head()
    options = ("-z", "--name-only", "--no-renames", "--diff-filter=D")
    paths = set((repo.maybe("diff", *options, f"{tip}...HEAD", "--") or "").split("\0")) - {""}
    return {home.code.root / path for path in paths.difference(repo.ignored(paths))} if paths else set()


def _link_in(folder: Path, checkout: Path, link: Path) -> Path:
    points_at = Path(os.path.normpath(link.parent / link.readlink()))
    if not points_at.is_relative_to(checkout):
        return points_at
    if not link.readlink().is_absolute():
        return link.readlink()
    # What the worktree lacks, such as a data folder or an interpreter, stays the PM's.
    ours = folder / points_at.relative_to(checkout)
    return ours if os.path.lexists(ours) and not is_environment(str(link.parent.parent)) else points_at
