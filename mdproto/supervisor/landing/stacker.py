"""Replaying submissions, each from its own base, on top of a branch. It needs no worktree and no model."""

from __future__ import annotations

from collections.abc import Sequence

from mdproto.git import objects
from mdproto.git.remote import TryAgain
from mdproto.project import stack_base, task_base
from mdproto.project.submissions import submission
from mdproto.project.submissions.submission import Submission
from mdproto.project.trailers import TASK_BRANCHES
from mdproto.protocol.stacks import task_of
from mdproto.protocol.states import HANDED_IN
from mdproto.protocol.task import Task
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.landing import direct, health
from mdproto.supervisor.landing.lander import CannotLand
from mdproto.supervisor.landing.removed_tasks import last_version
from mdproto.wording import landing as words

_MOST_KEPT = 1000


class Stacker:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout, self._code = checkout, checkout.code
        # In a wide graph most of a task's base has been built before, for a task under it.
        self._built: dict[tuple[str, frozenset[str]], str] = {}

    def _task(self, change: str) -> Task:
        task = last_version(self._checkout, task_of(change))
        if not (task and task.state in HANDED_IN and task.submissions):
            raise TryAgain(words.PLAN_IS_OLD(what=task_of(change)))
        if change != f"{task.id}@{task.submissions[-1].commit}":
            raise TryAgain(words.PLAN_IS_OLD(what=task.id))
        return task

    def work(self, change: str) -> Submission:
        task = self._task(change)
        if not (work := submission.last_of(self._checkout.project, self._checkout.files, task)):
            raise CannotLand(words.NO_COMMIT(commit=task.submissions[-1].commit), task=task.id)
        return work

    def replayed(self, changes: Sequence[str], tip: str, tree: str = "", *, to_land: bool = False) -> str:
        """The tree of `tip`, or `tree`, with these changes. Raises CannotLand for the first that does not fit."""
        tree = tree or self._code.text("rev-parse", f"{tip}^{{tree}}")
        for work in map(self.work, changes):
            # An agent that shares the PM's checkout commits to the branch itself.
            if to_land or self._code.commit_of(TASK_BRANCHES + work.task) or not self._is_in(work, tip):
                tree, conflicts = direct.merged(self._code, work, tip, tree)
                if conflicts:
                    raise CannotLand(words.CONFLICTS_IN(paths=", ".join(conflicts[:20])), task=work.task)
        return tree

    def _is_in(self, work: Submission, tip: str) -> bool:
        return self._code.is_ancestor(work.commit, tip)

    def tree(self, changes: Sequence[str], tip: str) -> str:
        """`replayed`, going on from the largest part that has been built on the same code."""
        code, wanted, folders = health.code_tree(self._checkout, tip), frozenset(changes), self._checkout.layout.dirs
        parts = (part for its_code, part in self._built if its_code == code and part <= wanted)
        part = max(parts, key=len, default=frozenset())
        try:
            tree = self.replayed([c for c in changes if c not in part], tip, self._built.get((code, part), ""))
        except CannotLand:
            tree = self.replayed(changes, tip)  # the order says which of two is to blame
        self._built = dict(list(self._built.items())[-_MOST_KEPT:]) | {(code, wanted): tree}
        current = objects.tree_entries(self._code, tip, folders, recurse=False)
        return objects.write_tree(self._code, tree, {folder: current.get(folder) for folder in folders})

    def base(self, task: str, changes: Sequence[str], tip: str, head: str | None) -> str:
        """The commit for a task to build on. `head` is its work so far, which can then merge it."""
        if not changes and not (head and task_base.stack_base_of(self._code, task, tip, head)):
            return tip
        old = head and task_base.fork_point(self._code, task, tip, head)
        parents = [tip, old] if old and not self._code.is_ancestor(old, tip) else [tip]
        return stack_base.write(self._code, task, self.tree(changes, tip), parents, changes)

    def restacked(self, changes: Sequence[str], tip: str) -> str:
        """A commit of the last change, whose parent is its new base."""
        work = self.work(changes[-1])
        head = self._code.commit_of(TASK_BRANCHES + work.task) or work.commit
        base = self.base(work.task, changes[:-1], tip, head)
        return self.commit(self.replayed(changes[-1:], tip, f"{base}^{{tree}}"), base)

    def commit(self, tree: str, parent: str) -> str:
        return objects.write_commit(self._code, tree, [parent], "Submitted work, to be tested\n", scratch=True)
