"""The commit at which a task's own work begins. Only later changes are checked and landed."""

from __future__ import annotations

import re

from mdproto.git import objects
from mdproto.git.repository import Repository
from mdproto.project import stack_base
from mdproto.project.trailers import TASK_BRANCHES

# The commit of `land_on` that a task last took in. After a rebase of `land_on`, git alone would name an older one.
BASES = "refs/mdproto/bases/"
_RETIRED_THERE = "refs/mdproto/remotes/*/retired/"
_WRITTEN = r"(?m)^(\w+) (?:commit|cherry-pick|revert|am|.* \((?:pick|continue|squash|fixup|reword)\):)"


def fork_point(repo: Repository, task: str, land_on: str, commit: str) -> str | None:
    return _stacked(repo, task, land_on, commit) or _unstacked(repo, task, land_on, commit)


def _unstacked(repo: Repository, task: str, land_on: str, commit: str) -> str | None:
    known = [found for name in (land_on, BASES + task) if (found := repo.commit_of(name))]
    return repo.merge_base(commit, *known) if known else None


def stack_base_of(repo: Repository, task: str, land_on: str, commit: str) -> stack_base.StackBase | None:
    # Reading the history takes a process, which a task that has only ever run here, unstacked, can do without.
    refs = repo.refs(
        BASES + task, stack_base.STACKS + task, f"refs/remotes/*/mdproto/{task}", f"{_RETIRED_THERE}{task}"
    )
    tip = repo.commit_of(land_on) if list(refs) != [BASES + task] else None
    return stack_base.of_commit(repo, task, commit, tip) if tip else None


def lost_base(repo: Repository, task: str, land_on: str, commit: str) -> str | None:
    """The base that `commit` has to merge again. After a rebase or a squash, its changes pass for the task's own."""
    given, tip = stack_base.noted(repo, task), repo.commit_of(land_on)
    if not (given and tip) or repo.is_ancestor(given.commit, commit) or stack_base_of(repo, task, land_on, commit):
        return None
    # A rebase replays the first base, and drops the merges that replaced it.
    lost = stack_base.rewritten(repo, given, commit, tip) or given
    return lost.commit if lost.changes else None


def _stacked(repo: Repository, task: str, land_on: str, commit: str) -> str | None:
    if not (base := stack_base_of(repo, task, land_on, commit)):
        return None
    landed = repo.merge_base(commit, repo.commit_of(land_on) or land_on)
    if not landed or repo.is_ancestor(landed, base.commit):
        return base.commit
    # Its agent has merged `land_on` itself, so it builds on both.
    tree, conflicts = objects.merge_trees(repo, base.commit, landed)
    if overtaken := _overtaken(repo, base.commit, landed, conflicts):
        newer = objects.tree_entries(repo, landed, overtaken)
        tree = objects.write_tree(repo, tree, {path: newer.get(path) for path in overtaken})
    return objects.write_commit(repo, tree, [base.commit, landed], f"The base of {task}\n", scratch=True)


def _overtaken(repo: Repository, base: str, landed: str, conflicts: list[str]) -> list[str]:
    """The files that conflict only because they have landed as `base` has them, and were changed again."""
    entries = objects.tree_entries(repo, base, conflicts) if conflicts else {}
    search = "log", "-1", "--no-show-signature", "--format=%H", "--no-patch"
    return [
        path
        for path, entry in entries.items()
        if repo.about((*search, f"--find-object={entry.oid}"), landed, f"^{base}", paths=[path])
    ]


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


def own_base(repo: Repository, task: str, land_on: str, commit: str) -> str | None:
    """`fork_point`, but before the task's own commits even if they have reached `land_on` without a landing."""
    if stacked := _stacked(repo, task, land_on, commit):
        return stacked
    base = _unstacked(repo, task, land_on, commit)
    started = base and repo.commit_of(BASES + task)
    if not started or started == base or not (tainted := made_in(repo, f"worktrees/{task}/HEAD", TASK_BRANCHES + task)):
        return base
    clean = repo.merge_base(started, commit)
    for row in repo.text("rev-list", "--reverse", "--topo-order", "--parents", f"{started}..{base}").splitlines():
        if tainted.isdisjoint(row.split()):
            clean = row.split()[0]
        else:
            tainted.add(row.split()[0])
    return base if base not in tainted else clean


def made_in(repo: Repository, *refs: str) -> set[str]:
    """The commits that were written there, by the reflogs: not those that a merge or a reset brought."""
    there = [ref for ref in refs if ref.startswith(TASK_BRANCHES) or repo.commit_of(ref)]
    rows = repo.text("log", "-g", "--ignore-missing", "--no-show-signature", "--format=%H %gs", *there, "--")
    return set(re.findall(_WRITTEN, rows))
