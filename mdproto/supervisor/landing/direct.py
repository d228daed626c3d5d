"""Putting an approved submission on its target, as one commit."""

from __future__ import annotations

from mdproto.errors import Busy, Problem
from mdproto.git import objects, worktrees
from mdproto.git.repository import Repository
from mdproto.project import task_base, trailers
from mdproto.project.project import Project
from mdproto.project.submissions import submission, submission_records
from mdproto.project.submissions.landings import overruled
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.project.submissions.submission import Submission
from mdproto.project.write.writer import Writer, write
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.task import Task
from mdproto.protocol.vocabulary import PM


class CannotLand(Problem):
    """Waiting will not help."""


def merged(repo: Repository, work: Submission, tip: str) -> tuple[str, list[str]]:
    """The tree of `tip` with the submission in it, and the files that conflict."""
    if not task_base.fork_point(repo, work.task, tip, work.commit):
        raise CannotLand(f"{work.commit[:12]} shares no history with the branch that it should land on")
    tree, conflicts = submission.merged(repo, work, tip)
    return tree, conflicts or overruled(repo, work, tip, tree)


def submission_of(project: Project, files: Snapshot, task: Task) -> Submission | None:
    """None if the task never had one."""
    found = submission.last_of(project, files, task)
    if task.submissions and not found:
        raise CannotLand(f"its submitted commit, {task.submissions[-1].commit}, does not exist")
    return found


def land(writer: Writer, task: Task, work: Submission) -> str | None:
    """The commit that holds the task's code. None if it has none."""
    if work.target == writer.ref:
        return _land(writer, task, work, writer)
    checkout = next(
        (path for path, ref in worktrees.checkouts(writer.project.code.root).items() if ref == work.target), None
    )
    if checkout and checkout.exists():
        return write(Project.at(checkout), lambda other: _land(writer, task, work, other))
    return _land(writer, task, work, None)


def _land(board: Writer, task: Task, work: Submission, checkout: Writer | None) -> str | None:
    tip = checkout.head if checkout else board.project.code.commit_of(work.target)
    commit, is_new = commit_for(board.project, board.before, task, work, tip)
    if commit and is_new and checkout:
        checkout.advance(commit, f"land {task.id}")
    elif commit and is_new:
        board.project.code.move_ref(work.target, commit, tip, f"land {task.id}")
    return commit


def commit_for(
    project: Project, files: Snapshot, task: Task, work: Submission, tip: str | None
) -> tuple[str | None, bool]:
    """The task's landing on `tip`, and whether its target has yet to be moved to it."""
    repo, name = project.code, work.target.removeprefix("refs/heads/")
    if not tip:
        raise Busy(f"the branch {name} does not exist", f"Run `git branch {name}`.")
    outcome = Outcomes(project, files, branches=[task.id], tips={work.target: tip}).of_tasks([task])[task.id]
    if outcome.kind != "pending":
        return outcome.commit or None, False
    tree, conflicts = merged(repo, work, tip)
    if conflicts:
        raise CannotLand(f"it conflicts with {name} in {', '.join(conflicts[:20])}")
    if not repo.paths_between(tip, tree):
        return None, False
    subject = f"{task.id}: {task.title}"
    lines = [(trailers.TASK, task.id), (trailers.SUBMITTED, work.commit), (trailers.ROLE, PM)]
    return objects.write_commit(repo, tree, [tip], trailers.message(subject, lines)), True


def record(repo: Repository, work: Submission, commit: str | None) -> None:
    """From here on it lands again only after a new approval."""
    submission_records.write(
        repo, work.task, work.record()._replace(landing=commit or repo.commit_of(work.target) or "")
    )
