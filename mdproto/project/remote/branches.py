"""A task's code on the remote. Its branch is there from the claim until the landing, and only ever moves forward."""

from __future__ import annotations

from collections.abc import Mapping

from mdproto.git import log, objects
from mdproto.git.remote import Update
from mdproto.git.repository import Repository
from mdproto.project import trailers
from mdproto.project.remote.connection import Connection

KEPT = "refs/mdproto/kept/"  # work of a machine that lost its lease
HOLDER = "Mdproto-Holder"  # on unfinished work: the checkout that pushed it
_JOIN = "join"


def joined(repo: Repository, head: str, *others: str | None) -> str:
    """`head`, or a commit with its files that also holds the others. So an amend needs no forced push."""
    missing = [other for other in dict.fromkeys(others) if other and not repo.is_ancestor(other, head)]
    if not missing:
        return head
    message = trailers.message("chore: keep what was pushed earlier", [(trailers.SUPERVISOR, _JOIN)])
    return objects.write_commit(repo, f"{head}^{{tree}}", [head, *missing], message)


def head_of(repo: Repository, tip: str) -> str:
    """The agent's last commit: `tip`, or its first parent if `tip` is a merge made by `joined`."""
    commit = next(log.commits(repo, "-1", tip))
    return commit.parents[0] if commit.values(trailers.SUPERVISOR) == [_JOIN] else tip


def was_run_elsewhere(repo: Repository, refs: Mapping[str, str], task: str, me: str) -> bool:
    """Whether the task's latest work on the remote was pushed by another holder."""
    pushed = refs.get(trailers.UNFINISHED_WORK + task)
    return bool(pushed and next(log.commits(repo, "-1", pushed)).values(HOLDER) != [me])


def has_commits_by_hand(connection: Connection, task: str, head: str) -> bool:
    """Whether someone has pushed to the task's branch what neither `head` nor any run's pushed work had."""
    repo, tip, unfinished = (
        connection.project.code,
        *(connection.refs.get(p + task) for p in (trailers.TASK_BRANCHES, trailers.UNFINISHED_WORK)),
    )
    if not tip or repo.is_ancestor(theirs := head_of(repo, tip), head):
        return False
    return not (unfinished and repo.is_ancestor(theirs, unfinished))


def branch_update(connection: Connection, task: str, head: str, submitted: str | None = None) -> list[Update]:
    """Move the task's branch forward to hold `head`, keeping whatever was pushed to it before."""
    repo, ref = connection.project.code, trailers.TASK_BRANCHES + task
    tip = connection.refs.get(ref)
    if tip and head_of(repo, tip) == head and (not submitted or repo.is_ancestor(submitted, tip)):
        return []
    if tip and has_commits_by_hand(connection, task, head):
        tree, conflicts = objects.merge_trees(repo, tip, head)
        if repo.is_ancestor(head, tip):
            head = tip
        elif not conflicts:
            head = objects.write_commit(repo, tree, [head, tip], "Merge what was pushed to the task's branch\n")
    new = joined(repo, head, tip, submitted)
    return [Update(ref, tip, new)] if new != tip else []


def retirement(connection: Connection, task: str) -> list[Update]:
    """Move the task's branch to `retired/`. The deletion is a compare-and-swap, so a task lands only once."""
    branch, unfinished, retired = (
        Update(prefix + task, connection.refs.get(prefix + task), None)
        for prefix in (trailers.TASK_BRANCHES, trailers.UNFINISHED_WORK, trailers.RETIRED_BRANCHES)
    )
    if not (latest := unfinished.old or branch.old):
        return []
    kept = joined(connection.project.code, latest, branch.old, retired.old)
    return [*(deletion for deletion in (branch, unfinished) if deletion.old), retired._replace(new=kept)]
