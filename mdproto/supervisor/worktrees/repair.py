"""Putting a task's worktree back on its branch, whatever its last run did to git."""

from __future__ import annotations

import shutil
import time
from contextlib import suppress

from mdproto.git import objects, submodules, worktrees
from mdproto.git.run import GitError
from mdproto.project import storage
from mdproto.protocol.vocabulary import Layout
from mdproto.supervisor.worktrees.shared_git import own_commits
from mdproto.supervisor.worktrees.worktree import STRAYED, Worktree
from mdproto.wording import worktrees as words


def repair(worktree: Worktree, layout: Layout) -> str | None:
    """Call it when no process of the run is alive. Returns what the next run has to be told."""
    _reconnect(worktree)
    if not worktree.exists():
        return None
    repo = worktree.repo
    own_locks = (*repo.git_dir.glob("*.lock"), *repo.git_dir.glob("reftable/*.lock"))
    for lock in (*own_locks, repo.common_dir / f"{worktree.branch}.lock"):
        with suppress(FileNotFoundError, NotADirectoryError):  # with reftable, `refs/heads` is a file
            lock.unlink()
    if not repo.head():  # `git checkout --orphan`
        repo.call("symbolic-ref", "HEAD", worktree.branch)
    _repair_index(worktree)
    keep_branch(worktree)
    return None if repo.branch_ref() == worktree.branch or repo.operation() else _return(worktree, layout)


def keep_branch(worktree: Worktree) -> None:
    """Make the task's branch again if the run renamed or deleted it."""
    if not worktree.repo.commit_of(worktree.branch) and (head := worktree.repo.head()):
        worktree.repo.move_ref(worktree.branch, head, None, f"keep {worktree.name}")


def _reconnect(worktree: Worktree) -> None:
    """Link the folder to its git record again, after a scaffolding tool ran `rm -rf .git; git init`."""
    link = worktree.path / ".git"
    if link.is_file() or not worktree.path.is_dir():
        return
    for record in (worktree.home.code.common_dir / "worktrees").glob("*/gitdir"):
        if (storage.read_text(record) or "").strip() == str(link):
            if link.exists():
                shutil.move(link, worktree.path.with_name(f"{worktree.name}.{time.time_ns()}.git"))
            storage.write_text(link, f"gitdir: {record.parent}\n")


def _repair_index(worktree: Worktree) -> None:
    """Rebuild an index that is missing or corrupt, as after a full disk or a power cut."""
    index = worktree.repo.git_dir / "index"
    try:
        worktree.repo.call("ls-files", "--", ".git")
    except GitError:
        index.unlink(missing_ok=True)
    if not index.exists():
        worktree.repo.call("read-tree", "HEAD")
        if worktrees.is_sparse(worktree.repo):  # or all that is outside it would be taken for deleted
            worktree.repo.call("sparse-checkout", "reapply")


def _return(worktree: Worktree, layout: Layout) -> str | None:
    """Check out the task's branch again, and keep what the run had elsewhere."""
    repo, name = worktree.repo, worktree.branch.removeprefix("refs/heads/")
    head = repo.head()
    assert head
    base, before = repo.merge_base(worktree.branch, head), submodules.pointers(repo)
    if base and all(map(layout.holds, repo.paths_between(base, worktree.branch))):
        checkout = (*submodules.NO_HOOKS, "checkout", "-q", "--no-recurse-submodules")
        if head == base or head in own_commits(worktree):
            repo.call(*checkout, "-B", name)  # the run carried the work on under another name
            return None
        # HEAD is somebody else's commit, which must not become the task's. Only uncommitted edits come along.
        if not repo.call(*checkout, name, ok=(0, 1)).returncode:
            worktrees.update_submodules(repo, before)
            return None
    kept = objects.write_commit(repo, worktree.tree_on_disk(), [head], f"Where a run on {worktree.name} ended\n")
    repo.call("update-ref", "--create-reflog", STRAYED + worktree.name, kept)
    repo.call(*submodules.NO_HOOKS, "checkout", "-q", "-f", "--no-recurse-submodules", name)
    worktrees.update_submodules(repo, before)
    return words.ENDED_OFF_THE_BRANCH(branch=name, commit=kept[:12])
