"""Running a task's test on a commit while a person waits."""

from __future__ import annotations

from copy import copy

from mdproto.errors import Problem
from mdproto.project.remote import trust
from mdproto.supervisor.board.checkout import Desk
from mdproto.supervisor.records.run_records import Manifest
from mdproto.supervisor.runs.foreground import Foreground
from mdproto.supervisor.worktrees.commands import test_command
from mdproto.wording import testing as words


def as_committed(desk: Desk) -> Desk:
    """Only the PM's committed text is ever run."""
    desk = copy(desk)
    desk.files = desk.project.committed(desk.head, desk.layout)
    return desk


def retest(desk: Desk, task_id: str, role: str | None, commit: str) -> Manifest:
    """The record of the run, which passed if its outcome is `finished`. It changes nothing on the board."""
    desk = as_committed(desk)
    settings, task = desk.settings(role), desk.files.board.get(task_id)
    if not test_command(desk.files, settings, task_id):
        raise Problem(words.NO_TEST(task=task_id), words.SET_A_TEST(overview=desk.layout.overview))
    commands = trust.to_test(settings, task.accept if task else None) + trust.to_prepare(settings)
    if unallowed := trust.unallowed(desk.project, commands):
        raise Problem(words.NOT_ALLOWED(command=unallowed[0]), words.ALLOW())
    return Foreground(desk, role or "PM").run("test", [task_id], commit).manifest
