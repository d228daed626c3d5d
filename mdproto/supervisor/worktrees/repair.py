"""Putting a task's worktree back on its branch, whatever its last run did to git. No process of it is alive."""

from __future__ import annotations

import shutil
import time
from contextlib import suppress

from mdproto.git import objects, submodules, worktrees
from mdproto.git.run import GitError
from mdproto.project import storage
from mdproto.protocol.vocabulary import Layout
from mdproto.supervisor.worktrees.worktree import STRAYED, Workspace


def mend(space: Workspace, layout: Layout) -> str | None:
    """Returns what the next run has to be told."""
    _reconnect(space)
    if not space.exists():
        return None
    repo = space.repo
    own_locks = (*repo.git_dir.glob("*.lock"), *repo.git_dir.glob("reftable/*.lock"))
    for lock in (*own_locks, repo.common_dir / f"{space.branch}.lock"):
        with suppress(FileNotFoundError, NotADirectoryError):  # with reftable, `refs/heads` is a file
            lock.unlink()
    if not repo.head():  # `git checkout --orphan`
        repo.call("symbolic-ref", "HEAD", space.branch)
    _mend_index(space)
    keep_branch(space)
    return None if repo.branch_ref() == space.branch or repo.operation() else _return(space, layout)


def keep_branch(space: Workspace) -> None:
    """The branch is what says that the task has yet to land, so renaming it must not take it away."""
    if not space.repo.commit_of(space.branch) and (head := space.repo.head()):
        space.repo.move_ref(space.branch, head, None, f"keep {space.name}")


def _reconnect(space: Workspace) -> None:
    """Scaffolding tools run `rm -rf .git; git init`."""
    link = space.path / ".git"
    if link.is_file() or not space.path.is_dir():
        return
    for record in (space.home.repo.common_dir / "worktrees").glob("*/gitdir"):
        if (storage.read_text(record) or "").strip() == str(link):
            if link.exists():
                shutil.move(link, space.path.with_name(f"{space.name}.{time.time_ns()}.git"))
            storage.write_text(link, f"gitdir: {record.parent}\n")


def _mend_index(space: Workspace) -> None:
    """A full disk or a power cut leaves it empty."""
    index = space.repo.git_dir / "index"
    try:
        space.repo.call("ls-files", "--", ".git")
    except GitError:
        index.unlink(missing_ok=True)
    if not index.exists():
        space.repo.call("read-tree", "HEAD")
        if worktrees.is_sparse(space.repo):  # or all that is outside it would be taken for deleted
            space.repo.call("sparse-checkout", "reapply")


def _return(space: Workspace, layout: Layout) -> str | None:
    repo, name = space.repo, space.branch.removeprefix("refs/heads/")
    head = repo.head()
    assert head
    base = repo.merge_base(space.branch, head)
    if base and all(map(layout.holds, repo.paths_between(base, space.branch))):
        repo.call(*submodules.NO_HOOKS, "checkout", "-q", "-B", name)  # it carried the work on under another name
        return None
    kept = objects.write_commit(repo, space.tree_on_disk(), [head], f"Where a run on {space.name} ended\n")
    repo.call("update-ref", "--create-reflog", STRAYED + space.name, kept)
    before = submodules.pointers(repo)
    repo.call(*submodules.NO_HOOKS, "checkout", "-q", "-f", "--no-recurse-submodules", name)
    worktrees.update_submodules(repo, before)
    return f"The last run ended away from {name}, which is checked out again. What it had is in commit {kept[:12]}."
