"""What a way to land has to do. `choice.py` picks one."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from mdproto.errors import Problem
from mdproto.project.submissions.submission import Submission


class OnTarget(NamedTuple):
    commit: str | None  # the one on the target that holds the code. None if there was no code


class InProgress(NamedTuple):
    reason: str  # what it waits for, shown to the PM
    retry_in: float  # seconds until the next step is worth trying
    needs_pm: bool = False  # only a person can move it on, so `--until-idle` does not wait


class CannotLand(Problem):
    """A landing failed in a way that waiting will not mend, so the task is blocked or sent back."""

    def __init__(self, message: str, *, task: str = "") -> None:
        super().__init__(message)
        self.task = task  # which of several


class Lander(Protocol):
    """A way to land. It is made anew for each call and keeps its progress in git or on a server, to survive a crash."""

    def advance(self, work: Submission) -> OnTarget | InProgress:
        """Take one step, and never wait. It may be called again after any answer, `OnTarget` included.

        Raise CannotLand to block the task, or Busy if something is in the way.
        """

    def withdraw(self, task: str) -> None:
        """Drop any progress, because the task was cancelled. There may be none."""
