"""Putting an approved submission on `land_on`, as one commit."""

from __future__ import annotations

from typing import NamedTuple

from mdproto.errors import Busy, Problem
from mdproto.git import log, objects, worktrees
from mdproto.git.repository import Repository
from mdproto.project import forks, trailers
from mdproto.project.project import Project
from mdproto.project.writer import Writer, write
from mdproto.protocol.task import Task
from mdproto.protocol.vocabulary import LAYOUTS, PM, Layout


class CannotLand(Problem):
    """Waiting will not help."""


class Landing(NamedTuple):
    task: str
    submitted: str
    commit: str


def landings(repo: Repository, revisions: str) -> list[Landing]:
    """The newest first."""
    commits = log.commits(repo, f"--grep=^{trailers.SUBMITTED}: ", revisions)
    pairs = ((c, zip(c.values(trailers.TASK), c.values(trailers.SUBMITTED), strict=False)) for c in commits)
    return [Landing(task, submitted, commit.oid) for commit, named in pairs for task, submitted in named]


def merged_code(repo: Repository, layout: Layout, task: str, tip: str, commit: str) -> tuple[str, list[str]]:
    """`tip` with the task's own changes up to `commit`, less the protocol's folders, and any conflicts."""
    base = forks.fork_point(repo, task, tip, commit)
    if not base:
        raise CannotLand(f"{commit[:12]} shares no history with the branch that it should land on")
    at_base = objects.tree_entries(repo, base, recurse=False)
    # A board in the other language would take the project over.
    rivals = [other.board for other in LAYOUTS if other != layout]
    at_base |= objects.tree_entries(repo, base, rivals)
    tree = objects.write_tree(repo, commit, {path: at_base.get(path) for path in (*layout.dirs, *rivals)})
    # Both sides are put on the base, which a rebased `tip` no longer holds.
    ours, theirs = (objects.write_commit(repo, side, [base], "code\n") for side in (f"{tip}^{{tree}}", tree))
    return objects.merge_trees(repo, ours, theirs)


def land(writer: Writer, task: Task, land_on: str) -> str | None:
    """The commit that holds the task's code. None if it has none."""
    repo, layout = writer.repo, writer.before.layout
    if land_on == writer.ref:
        return _land(repo, layout, task, land_on, writer)
    checkout = next((path for path, ref in worktrees.checkouts(repo.root).items() if ref == land_on), None)
    if checkout and checkout.exists():
        return write(Project.at(checkout), lambda other: _land(repo, layout, task, land_on, other))
    return _land(repo, layout, task, land_on, None)


def _land(repo: Repository, layout: Layout, task: Task, ref: str, writer: Writer | None) -> str | None:
    tip = writer.head if writer else repo.commit_of(ref)
    commit, is_new = commit_for(repo, layout, task, ref, tip)
    if commit and is_new and writer:
        writer.advance(commit, f"land {task.id}")
    elif commit and is_new:
        repo.move_ref(ref, commit, tip, f"land {task.id}")
    return commit


def commit_for(repo: Repository, layout: Layout, task: Task, ref: str, tip: str | None) -> tuple[str | None, bool]:
    """The task's landing on `tip`, and whether `ref` has yet to be moved to it."""
    if not task.submissions:
        return None, False
    name, submitted = ref.removeprefix("refs/heads/"), repo.commit_of(task.submissions[-1].commit or "-")
    if not submitted:
        raise CannotLand(f"its submitted commit, {task.submissions[-1].commit}, does not exist")
    if not tip:
        raise Busy(f"the branch {name} does not exist", f"Run `git branch {name}`.")
    for landing in landings(repo, f"{submitted}..{tip}"):
        if (landing.task, landing.submitted) == (task.id, submitted):
            return landing.commit, False
    tree, conflicts = merged_code(repo, layout, task.id, tip, submitted)
    if conflicts:
        raise CannotLand(f"it conflicts with {name} in {', '.join(conflicts[:20])}")
    if not repo.paths_between(tip, tree):
        return None, False
    subject = f"{task.id}: {task.title}"
    lines = [(trailers.TASK, task.id), (trailers.SUBMITTED, submitted), (trailers.ROLE, PM)]
    return objects.write_commit(repo, tree, [tip], trailers.message(subject, lines)), True
