"""What the board's history says of a task's approval. It is asked only where no record settles the outcome."""

from __future__ import annotations

from mdproto.git import log
from mdproto.git.repository import Repository
from mdproto.project import trailers
from mdproto.project.history import History
from mdproto.project.project import Project
from mdproto.protocol.states import ACCEPTED, SUBMITTED


class Approvals:
    def __init__(self, project: Project, history: History) -> None:
        self._project, self._history = project, history

    def latest(self, task: str) -> str | None:
        """The commit that gave the task its current verdict."""
        moves = (move for move in reversed(self._history.by_task.get(task, ())) if move.old is not move.new)
        last = next((move for move in moves if move.old not in ACCEPTED or move.new not in (*ACCEPTED, None)), None)
        return last.commit if last and last.old is SUBMITTED and last.new in ACCEPTED else None

    def is_since(self, task: str, moment: int) -> bool:
        return bool((approval := self.latest(task)) and _written(self._project.repo, approval) >= moment)

    def is_after(self, task: str, revert: str) -> bool:
        approval, code = self.latest(task), self._project.code
        moves = self._history.by_task.get(task, ())
        # A squash of the board's commits may move a first approval past the revert, but never makes a second.
        if not approval or not any(move.old in ACCEPTED and move.new not in (*ACCEPTED, None) for move in moves):
            return False
        if self.is_in(approval, revert):
            return False
        return self.is_in(revert, approval) or self.is_since(task, _written(code, revert) + 1)

    def start_of(self, task: str) -> str | None:
        """A commit from before any of its code could reach the target, if this clone's history goes back so far."""
        if claim := self._history.claim(task):
            return claim
        move = self._history.last_move(task, SUBMITTED)
        by_a_run = move and move.old and next(log.commits(self._project.repo, "-1", move.commit)).values(trailers.RUN)
        return move.commit if move and by_a_run else None

    def is_in(self, commit: str, history_of: str) -> bool:
        """Whether `commit` is in the history of `history_of`. False if the code's repository lacks either commit."""
        return not self._project.code.call("merge-base", "--is-ancestor", commit, history_of, ok=(0, 1, 128)).returncode


def _written(repo: Repository, commit: str) -> int:
    """The author's time, which a rebase keeps."""
    return int(repo.text("log", "-1", "--format=%at", commit))
