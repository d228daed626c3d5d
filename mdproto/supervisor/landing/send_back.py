"""Sending work back to its owner as the PM's delegate, by moves that the table of states has."""

from __future__ import annotations

from functools import partial

from mdproto.git.remote import TryAgain
from mdproto.project import trailers
from mdproto.project.actor import THE_PM
from mdproto.project.verbs.transaction import Done, commit_edit
from mdproto.protocol import verbs
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import ACCEPTED, BLOCKED, REJECTED, State
from mdproto.protocol.task import Task
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.policy.actions import SendBack
from mdproto.wording import landing as words


def send_back(checkout: Checkout, action: SendBack, reason: str) -> Done:
    """From approved it takes two moves. The first is signed so that any supervisor can make the second."""
    task = checkout.files.board[action.task]
    if action.stays_blocked:
        return _move(checkout, action, task, BLOCKED, reason)
    if task.state not in ACCEPTED:
        return _move(checkout, action, task, REJECTED, reason)
    _move(checkout, action, task, BLOCKED, reason)
    return _move(checkout, action, task, REJECTED, "", BLOCKED)


def _move(checkout: Checkout, action: SendBack, task: Task, to: State, reason: str, since: State | None = None) -> Done:
    def edit(before: Snapshot) -> verbs.Edit:
        found = verbs.find(before, task.id)
        is_the_same = (found.state, len(found.submissions)) == (since or task.state, len(task.submissions))
        if not is_the_same or found.accepted_risk != task.accepted_risk:
            raise TryAgain(words.PLAN_IS_OLD(what=task.id))
        lead = "blocked" if action.stays_blocked else "rejected"
        return verbs.move(before, task.id, "block" if to is BLOCKED else "reject", to, reason, lead)

    lines = [(trailers.SUPERVISOR, "block" if action.stays_blocked else trailers.SEND_BACK)]
    lines += [(trailers.STACKED_ON, other) for other in action.onto]
    return checkout.write(partial(commit_edit, actor=THE_PM, make_edit=edit, extra=lines))
