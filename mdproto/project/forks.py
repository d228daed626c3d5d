"""Where a task's own work begins. It answers for, and lands, only what comes after."""

from __future__ import annotations

from mdproto.git.repository import Repository

# The commit of `land_on` that a task last took in. After a rebase of `land_on`, git alone would name an older one.
BASES = "refs/mdproto/bases/"


def fork_point(repo: Repository, task: str, land_on: str, commit: str) -> str | None:
    known = [found for name in (land_on, BASES + task) if (found := repo.commit_of(name))]
    return repo.maybe("merge-base", commit, *known) if known else None


def note_base(repo: Repository, task: str, commit: str) -> None:
    repo.call("update-ref", BASES + task, commit)


def as_last_seen(repo: Repository, branch: str) -> str:
    """For reading a branch that is not checked out: `git pull` moves only its remote-tracking ref."""
    here = repo.commit_of(branch)
    if branch in ("HEAD", repo.branch_ref()):
        return branch
    for ref, there in repo.refs(f"refs/remotes/*/{branch.removeprefix('refs/heads/')}").items():
        if not here or (there != here and repo.is_ancestor(here, there)):
            return ref
    return branch
