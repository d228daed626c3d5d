"""Approved work whose branch is gone from the remote gets it back, since a landing is what deletes that branch."""

from __future__ import annotations

from mdproto.git.remote import Raced, TryAgain, Update
from mdproto.project import trailers
from mdproto.project.remote.connection import Connection, Purpose
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.project.submissions.submission import Submission
from mdproto.protocol.snapshot import Snapshot


def revive(connection: Connection, files: Snapshot, work: Submission) -> None:
    with connection.locked():
        if trailers.RETIRED_BRANCHES + work.task not in connection.refs or work.task in connection.unlanded():
            return
        # Another machine may have landed it since this one last looked.
        outcome = Outcomes(connection.project, files).of_tasks([files.board.get(work.task)]).get(work.task)
        if outcome and outcome.kind == "pending":
            try:
                connection.push(
                    [Update(trailers.TASK_BRANCHES + work.task, None, work.commit)], Purpose("landing", work.task)
                )
            except Raced:
                raise TryAgain(f"{work.task} has changed") from None
