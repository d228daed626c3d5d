"""Tying a verdict to the submitted commit that its giver looked at."""

from __future__ import annotations

from mdproto.errors import Busy
from mdproto.project.project import Project
from mdproto.protocol.fields import task_id
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import ACCEPTED, SUBMITTED
from mdproto.protocol.task import Task
from mdproto.protocol.verbs import Edit
from mdproto.wording import transactions as words


def last_commit(task: Task) -> str:
    return task.submissions[-1].commit if task.submissions else ""


def as_seen(task: Task, seen: str) -> Task:
    last = last_commit(task)
    if seen and not (last and (last.startswith(seen.lower()) or seen.lower().startswith(last))):
        cause = words.NEWER_SUBMISSION if last else words.SUBMISSION_GONE
        raise Busy(cause(task=task.id, commit=last), words.LOOK_AGAIN())
    return task


def before_the_pull(project: Project, task: str, *, any_state: bool = False) -> str:
    """With a remote, the submission that this checkout showed: the verb's own pull may bring a newer one."""
    shown = project.committed(project.remote.shown).board.get(task_id(task.strip())) if project.remote else None
    return last_commit(shown) if shown and (any_state or shown.state is SUBMITTED) else ""


def note_approvals(project: Project, before: Snapshot, edit: Edit) -> None:
    """Keep each approval in its submission's record."""
    for key in edit.tasks or filter(None, [edit.task]):
        if before.board[key].state is SUBMITTED and edit.after.board[key].state in ACCEPTED:
            from mdproto.project.submissions.verdicts import note_verdict

            note_verdict(project, before, before.board[key], "approved")
