"""Repositories inside a checkout. Git keeps only a pointer to them, and none of their files."""

from __future__ import annotations

import shutil
from pathlib import Path

from mdproto.git import objects
from mdproto.git.repository import Repository
from mdproto.git.run import Git

_POINTER = "160000"


def _pointers(git: Git, commit: str) -> dict[str, str]:
    return {path: entry.oid for path, entry in objects.tree_entries(git, commit).items() if entry.mode == _POINTER}


def submodules(git: Git) -> list[str]:
    """Those that are checked out."""
    if not (git.root / ".gitmodules").exists():
        return []
    pointers = (path for path, entry in objects.index_entries(git, []).items() if entry.mode == _POINTER)
    return [path for path in pointers if (git.root / path / ".git").exists()]


def undeclared(git: Git, commit: str) -> list[str]:
    """The pointers that are no submodule, so that nobody else could find their files."""
    if not (pointers := _pointers(git, commit)):
        return []
    named = git.call("config", "--blob", f"{commit}:.gitmodules", "-z", "--get-regexp", r"\.path$", ok=(0, 1, 128))
    declared = {row.partition("\n")[2] for row in named.stdout.decode(errors="replace").split("\0")}
    return [path for path in pointers if path not in declared]


def with_work(repo: Repository, base: str | None) -> list[str]:
    """Those on disk that are not just as `base` has them."""
    before = _pointers(repo, base) if base else {}
    untracked = (path[:-1] for path in repo.items("ls-files", "-z", "-o", "--exclude-standard") if path.endswith("/"))
    tracked = (path for path, entry in objects.index_entries(repo, []).items() if entry.mode == _POINTER)
    found = []
    for path in (path for path in (*tracked, *untracked) if (repo.root / path / ".git").exists()):
        inner = Git(repo.root / path)
        head = inner.maybe("rev-parse", "-q", "--verify", "HEAD")
        unpushed = ("rev-list", "-1", "--all", "--not", "--remotes", "--tags", "HEAD")
        if not head or head != before.get(path) or inner.text("status", "--porcelain") or inner.text(*unpushed):
            found.append(path)
    return found


def move_out(folder: Path, target: Path) -> None:
    """With its history, which a submodule keeps in the git folder of the checkout around it."""
    git_dir = Path(Git(folder).text("rev-parse", "--absolute-git-dir"))
    is_a_worktree = (git_dir / "commondir").exists()
    if (link := folder / ".git").is_file() and not is_a_worktree:
        Git(folder).call("config", "--unset", "core.worktree", ok=(0, 5))
        link.unlink()
        shutil.move(git_dir, link)
    target.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(target)
    if is_a_worktree:
        Git(target).call("worktree", "repair")
