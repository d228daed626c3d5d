"""Running a task's test on a commit while a person waits."""

from __future__ import annotations

from copy import copy

from mdproto.errors import Problem
from mdproto.project import remote_trust
from mdproto.supervisor.desk import Desk
from mdproto.supervisor.foreground import Foreground
from mdproto.supervisor.launcher import test_command
from mdproto.supervisor.records import Manifest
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
    commands = remote_trust.to_test(settings, task.accept if task else None) + remote_trust.to_prepare(settings)
    if unallowed := remote_trust.unallowed(desk.project, commands):
        raise Problem(words.NOT_ALLOWED(command=unallowed[0]), words.ALLOW())
    return Foreground(desk, role or "PM").run("test", [task_id], commit).manifest
