"""Putting an approved submission on its target, as one commit."""

from __future__ import annotations

from functools import partial

from mdproto.errors import Busy
from mdproto.git import objects
from mdproto.git.repository import Repository
from mdproto.project import task_base, trailers
from mdproto.project.project import Project
from mdproto.project.submissions import submission
from mdproto.project.submissions.landings import overruled
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.project.submissions.submission import Submission
from mdproto.project.submissions.verdicts import note_verdict
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.task import Task
from mdproto.protocol.vocabulary import PM
from mdproto.supervisor.landing.branches import Branches, Merge
from mdproto.supervisor.landing.lander import CannotLand, OnTarget
from mdproto.wording import landing as words


class Direct:
    """The lander that commits straight to the target, in one step."""

    def __init__(self, project: Project, branches: Branches) -> None:
        self._project, self._branches = project, branches

    def advance(self, work: Submission) -> OnTarget:
        return OnTarget(self._branches.merge(work.task, work.target, partial(commit_for, self._project, work)))

    def withdraw(self, task: str) -> None:
        pass


def merged(repo: Repository, work: Submission, tip: str) -> tuple[str, list[str]]:
    """The tree of `tip` with the submission in it, and the files that conflict."""
    if not task_base.fork_point(repo, work.task, tip, work.commit):
        raise CannotLand(words.NO_SHARED_HISTORY(commit=work.commit[:12]))
    tree, conflicts = submission.merged(repo, work, tip)
    return tree, conflicts or overruled(repo, work, tip, tree)


def commit_for(project: Project, work: Submission, files: Snapshot, task: Task, tip: str | None) -> Merge:
    """Squash the submission onto `tip`, unless it is there already."""
    repo, name = project.code, work.target.removeprefix("refs/heads/")
    if not tip:
        raise Busy(words.NO_BRANCH(branch=name), words.MAKE_THE_BRANCH(branch=name))
    outcome = Outcomes(project, files, branches=[task.id], tips={work.target: tip}).of_tasks([task])[task.id]
    if outcome.kind != "pending":
        return Merge(outcome.commit or None)
    tree, conflicts = merged(repo, work, tip)
    if conflicts:
        note_verdict(project, files, task, "approved")
        raise CannotLand(words.CONFLICTS(branch=name, paths=", ".join(conflicts[:20])))
    if not repo.paths_between(tip, tree):
        return Merge()
    subject = f"{task.id}: {task.title}"
    lines = [(trailers.TASK, task.id), (trailers.SUBMITTED, work.commit), (trailers.ROLE, PM)]
    return Merge(objects.write_commit(repo, tree, [tip], trailers.message(subject, lines)), is_new=True)
