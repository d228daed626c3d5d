"""Where tasks' branches are, and those that they land on. `remote/branches.py` keeps them on a remote."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from mdproto.errors import Busy
from mdproto.git import worktrees
from mdproto.project.project import Project
from mdproto.project.setting_values import uses_pull_requests
from mdproto.project.submissions.submission import Submission
from mdproto.project.trailers import TASK_BRANCHES
from mdproto.project.write.writer import Writer, write
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.task import Task
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.landing.removed_tasks import as_planned
from mdproto.wording import landing as words


class Merge(NamedTuple):
    commit: str | None = None  # the one that holds the tasks' code, if they have any
    is_new: bool = False  # the target has yet to be moved to it


# Makes the tasks' commits, given the latest board, the tasks on it, and the target's tip. It may be called again.
Build = Callable[[Snapshot, Sequence[Task], str | None], Merge]


class Branches(Protocol):
    def read(self) -> tuple[frozenset[str], dict[str, str]]:
        """The tasks that have a branch, and the tips of the other branches, in every repository."""

    def within(self, checkout: Checkout) -> Branches:
        """The same, for the other methods to act in that checkout's repository."""

    def restore(self, work: Submission) -> None:
        """Make the task's branch again from its submission, if somebody deleted it."""

    def merge(self, tasks: Sequence[str], target: str, build: Build) -> str | None:
        """Move `target` to the commit that `build` makes, unless a task has changed since it was read."""

    def reserve(self, task: str, following: Sequence[str]) -> None:
        """Keep other machines from merging the task on a forge, or raise. Those that follow share the push."""

    def abandon(self, *tasks: str) -> None:
        """Tell other machines that these tasks' branches are done with."""


def tips_on_the_forge(checkout: Checkout) -> dict[str, str]:
    if not uses_pull_requests(checkout.files):
        return {}
    targets = checkout.targets()
    return {checkout.project.target_key(ref): tip for ref in targets if (tip := checkout.code.commit_of(ref))}


class LocalBranches:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout, self._code = checkout, checkout.code

    def read(self) -> tuple[frozenset[str], dict[str, str]]:
        tasks: set[str] = set()
        tips: dict[str, str] = {}
        for each in self._checkout.everywhere():
            refs = each.code.refs("refs/heads/")
            tasks.update(ref.removeprefix(TASK_BRANCHES) for ref in refs if ref.startswith(TASK_BRANCHES))
            tips |= {
                each.project.target_key(ref): tip for ref, tip in refs.items() if not ref.startswith(TASK_BRANCHES)
            }
            tips |= tips_on_the_forge(each)
        return frozenset(tasks), tips

    def within(self, checkout: Checkout) -> Branches:
        return LocalBranches(checkout)

    def restore(self, work: Submission) -> None:
        if not self._code.commit_of(branch := TASK_BRANCHES + work.task):
            self._code.move_ref(branch, work.commit, None, f"revive {work.task}")

    def merge(self, tasks: Sequence[str], target: str, build: Build) -> str | None:
        reason = f"land {', '.join(tasks)}"

        def with_the_board(board: Writer) -> str | None:
            latest = [task for key in tasks if (task := as_planned(self._checkout, board.before, key))]
            if len(latest) < len(tasks):
                raise Busy(words.CHANGED())

            def move(checked_out: Writer | None) -> str | None:
                tip = checked_out.head if checked_out else self._code.commit_of(target)
                commit, is_new = build(board.before, latest, tip)
                if commit and is_new and checked_out:
                    checked_out.advance(commit, reason)
                elif commit and is_new:
                    self._code.move_ref(target, commit, tip, reason)
                return commit

            if target == board.ref and self._code.common_dir == board.repo.common_dir:
                return move(board)
            folder = worktrees.checkout_of(self._code, target)
            return write(Project.at(folder), move) if folder and folder.exists() else move(None)

        return self._checkout.write(with_the_board)

    def reserve(self, task: str, following: Sequence[str]) -> None:
        pass

    def abandon(self, *tasks: str) -> None:
        pass
