"""After a submission has passed its test on a new base."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from mdproto.errors import Problem
from mdproto.project import stack_base, task_base
from mdproto.project.submissions import tested
from mdproto.protocol.stacks import task_of
from mdproto.protocol.states import HANDED_IN
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.worktrees.worktree import Worktree
from mdproto.wording import landing as words


def passed(checkout: Checkout, journal: Journal, changes: Sequence[str], commit: str) -> None:
    """Record it. `commit` is what was tested. The submission itself stays as it was, and so does its approval."""
    key, _, submitted = changes[-1].partition("@")
    task = checkout.files.board.get(key)
    if task and not (task.state in HANDED_IN and task.submissions and task.submissions[-1].commit == submitted):
        return
    with suppress(Problem, OSError):  # nothing but `task try` depends on it
        _bring_the_worktree(checkout, key, submitted, f"{commit}^")
    tested.note_retest(checkout.project, tested.Retest(key, submitted, base=tuple(changes[:-1])))
    journal.say("restacked", words.RESTACKED(task=key), task=key, on=[task_of(change) for change in changes[:-1]])


def _bring_the_worktree(checkout: Checkout, task: str, submitted: str, parent: str) -> None:
    """Merge the new base there, unless the PM has work of their own in it."""
    worktree, base = Worktree(checkout.project, task), checkout.code.commit_of(parent)
    if not (base and worktree.exists()) or worktree.repo.operation() or worktree.repo.branch_ref() != worktree.branch:
        return
    head, layout = worktree.repo.head() or "", checkout.layout
    if not checkout.code.is_ancestor(submitted, head) or checkout.code.is_ancestor(base, head):
        return
    if not all(map(layout.holds, worktree.repo.paths_between(head, worktree.tree_on_disk()))):
        return
    old = checkout.code.commit_of(task_base.BASES + task)
    if not worktree.take_in(base, checkout.signals.for_agents()):
        worktree.repo.call("merge", "--abort")
        task_base.note_base(checkout.code, task, old or head)
    elif stack_base.at(checkout.code, base):
        stack_base.note(checkout.code, task, base)
