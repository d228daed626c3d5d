"""Checking out a worktree's submodules, from the copies that this machine has already."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from mdproto.git import objects
from mdproto.git.repository import Repository
from mdproto.git.run import Git, decode, environment
from mdproto.posix.groups import run_unattended

POINTER = "160000"
NO_HOOKS = ("-c", "core.hooksPath=/dev/null")  # a failing post-checkout hook is a checkout's exit code
GIVEN = "refs/mdproto/given/"  # in a submodule: the commits that we checked out, which are nobody's work
_PATIENCE = 60.0
_OF_ONE_CHECKOUT = ("index", "logs", "modules", "worktrees", "config.worktree", "rebase-merge", "rebase-apply")


def pointers(git: Git) -> dict[str, str]:
    """The commit that the index records for each submodule."""
    if not (git.root / ".gitmodules").exists():
        return {}
    return {path: entry.oid for path, entry in objects.index_entries(git, []).items() if entry.mode == POINTER}


def checked_out(git: Git) -> list[str]:
    return [path for path in pointers(git) if (git.root / path / ".git").exists()]


def update(repo: Repository, others: Sequence[Path], before: Mapping[str, str] | None = None) -> None:
    """Bring each to the commit in the index, where that can be done. `others` are checkouts of the same project.

    With `before`, the pointers as they were, one that somebody has moved away from its pointer is left alone.
    """
    wanted = pointers(repo)
    for path, name in _names(repo).items() if wanted else ():
        folder, commit = repo.root / path, wanted.get(path)
        if not commit or not folder.is_dir():  # outside a sparse checkout
            continue
        sources = [other / path for other in others if other != repo.root and (other / path / ".git").exists()]
        is_new = not (folder / ".git").exists()
        if is_new and (any(folder.iterdir()) or not _make(repo, path, name, sources)):
            continue
        inner = Repository.find(folder)
        if not is_new and before is not None and inner.head() != before.get(path):
            continue
        inner_before = None if is_new or before is None else pointers(inner)
        if _obtain(inner, commit, sources):
            checkout = ("checkout", "-q", "--no-recurse-submodules", "--detach", *(["-f"] if is_new else []), commit)
            inner.call(*NO_HOOKS, *checkout, ok=(0, 1))
            inner.call("update-ref", GIVEN + commit, commit)
            update(inner, sources, inner_before)
        elif is_new:  # or the commit that it does have would be taken for a change
            shutil.rmtree(folder)
            folder.mkdir()


def _names(git: Git) -> dict[str, str]:
    listed = git.call("config", "-f", ".gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$", ok=(0, 1, 128))
    rows = (row.partition("\n") for row in decode(listed.stdout).split("\0")[:-1])
    names = {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in rows}
    return {path: name for path, name in names.items() if ".." not in Path(name).parts and name[:1] not in "/"}


def _make(repo: Repository, path: str, name: str, sources: Sequence[Path]) -> bool:
    folder, git_dir = repo.root / path, repo.git_dir / "modules" / name
    if not sources:
        # `--init` would write to the config, which is the PM's too.
        if repo.config(f"submodule.{name}.active") != "false":
            _over_the_network(repo, "-c", "submodule.active=.", "submodule", "-q", "update", "--", path)
        return (folder / ".git").exists()
    if not git_dir.exists():
        _copy(Repository.find(sources[0]).common_dir, git_dir)
    repo.call("config", "-f", str(git_dir / "config"), "core.worktree", str(folder))
    (folder / ".git").write_bytes(b"gitdir: " + bytes(git_dir) + b"\n")
    return True


def _copy(source: Path, git_dir: Path) -> None:
    """Copy a git folder. Unlike a clone, this keeps its remotes, and what a shallow or partial clone needs."""

    def skipped(folder: str, names: list[str]) -> list[str]:
        own = (n for n in names if Path(folder) == source and (n in _OF_ONE_CHECKOUT or n.endswith("_HEAD")))
        return [*own, *(name for name in names if name.endswith((".lock", ".ipc")))]

    def link_or_copy(old: str, new: str) -> None:
        try:
            (os.link if Path(old).is_relative_to(source / "objects") else shutil.copy2)(old, new)
        except OSError:
            shutil.copy2(old, new)

    draft = git_dir.with_name(f"{git_dir.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(source, draft, symlinks=True, ignore=skipped, copy_function=link_or_copy)
    git, there = Git(draft.parent), (f"--git-dir={draft}", f"--work-tree={draft}")
    git.call("config", "-f", str(draft / "config"), "--unset", "core.worktree", ok=(0, 5))
    refs = git.text(*there, "for-each-ref", "--format=%(refname)").split("\n")
    private = (ref for ref in refs if ref and not ref.startswith(("refs/remotes/", "refs/tags/")))
    git.call(*there, *NO_HOOKS, "update-ref", "--stdin", stdin=os.fsencode("".join(f"delete {r}\n" for r in private)))
    draft.rename(git_dir)


def _obtain(inner: Repository, commit: str, sources: Sequence[Path]) -> bool:
    if inner.commit_of(commit):
        return True
    fetch = ("fetch", "-q", "--no-tags", "--no-recurse-submodules")
    for source in sources:
        inner.call("-c", "protocol.file.allow=always", *fetch, str(source), commit, ok=(0, 1, 128))
        if inner.commit_of(commit):
            return True
    _over_the_network(inner, *fetch, "origin", commit)
    return bool(inner.commit_of(commit))


def _over_the_network(git: Git, *args: str) -> None:
    deadline = time.monotonic() + _PATIENCE
    run_unattended(["git", "-C", str(git.root), *args], environment({}), lambda: time.monotonic() > deadline)
