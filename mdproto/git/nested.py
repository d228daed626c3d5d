"""Repositories inside a checkout. Git keeps only a pointer to them, and none of their files."""

from __future__ import annotations

import shutil
from pathlib import Path

from mdproto.git import objects, status
from mdproto.git.repository import Repository
from mdproto.git.run import Git
from mdproto.git.submodules import GIVEN, POINTER, checked_out


def _pointers(git: Git, commit: str) -> dict[str, str]:
    return {path: entry.oid for path, entry in objects.tree_entries(git, commit).items() if entry.mode == POINTER}


def undeclared(git: Git, commit: str) -> list[str]:
    """Nested repositories in `commit` that `.gitmodules` does not list, so that nobody else can fetch them."""
    if not (pointers := _pointers(git, commit)):
        return []
    named = git.call("config", "--blob", f"{commit}:.gitmodules", "-z", "--get-regexp", r"\.path$", ok=(0, 1, 128))
    declared = {row.partition("\n")[2] for row in named.stdout.decode(errors="replace").split("\0")}
    return [path for path in pointers if path not in declared]


def with_work(repo: Repository, base: str | None) -> list[str]:
    """Nested repositories with changes, or with commits that are neither published nor in `base`."""
    rows = repo.items("ls-files", "-z", "--stage", "--others", "--exclude-standard")
    untracked = (row[:-1] for row in rows if row.endswith("/"))
    tracked = dict.fromkeys(row.partition("\t")[2] for row in rows if row.startswith(f"{POINTER} ") and "\t" in row)
    on_disk = [path for path in (*tracked, *untracked) if (repo.root / path / ".git").exists()]
    before = _pointers(repo, base) if base and on_disk else {}
    return [path for path in on_disk if _has_work(Repository.find(repo.root / path), before.get(path))]


def _has_work(inner: Repository, given: str | None) -> bool:
    if not inner.head() or inner.git_dir != inner.common_dir or not (inner.git_dir / "index").exists():
        return True
    known = ("--remotes", f"--glob={GIVEN}*", *(["--tags", given] if given else []))
    if inner.text("rev-list", "-1", "--ignore-missing", "--all", "--not", *known):
        return True
    changed = any(code != status.IGNORED for code in status.codes(inner).values())
    return changed or bool(with_work(inner, "HEAD"))


def move_out(folder: Path, target: Path) -> None:
    """Move a nested repository to `target` with its history, which a submodule keeps in the outer `.git`."""
    git_dir = Path(Git(folder).text("rev-parse", "--absolute-git-dir"))
    is_a_worktree = (git_dir / "commondir").exists()
    if not is_a_worktree:
        _take_in(folder)
    target.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(target)
    if is_a_worktree:
        Git(target).call("worktree", "repair")


def _take_in(folder: Path) -> None:
    """Move a submodule's git folder into the submodule itself."""
    if (link := folder / ".git").is_file():
        git_dir = Git(folder).text("rev-parse", "--absolute-git-dir")
        for path in checked_out(Git(folder)):
            _take_in(folder / path)
        Git(folder).call("config", "--unset", "core.worktree", ok=(0, 5))
        link.unlink()
        shutil.move(git_dir, link)
