"""Approved work whose branch is gone from the remote gets it back, since a landing is what deletes that branch."""

from __future__ import annotations

from mdproto.git.remote import Raced, Update
from mdproto.project import trailers
from mdproto.project.remote.connection import Errand, Later, Link
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.project.submissions.submission import Submission
from mdproto.protocol.snapshot import Snapshot


def revive(link: Link, files: Snapshot, work: Submission) -> None:
    with link.line():
        if trailers.RETIRED_BRANCHES + work.task not in link.refs or work.task in link.unlanded():
            return
        # Another machine may have landed it since this one last looked.
        outcome = Outcomes(link.project, files).of_tasks([files.board.get(work.task)]).get(work.task)
        if outcome and outcome.kind == "pending":
            try:
                link.push([Update(trailers.TASK_BRANCHES + work.task, None, work.commit)], Errand("landing", work.task))
            except Raced:
                raise Later(f"{work.task} has changed") from None
