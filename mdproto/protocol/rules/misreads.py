"""Text that would be read otherwise than it was meant.

It is an error in the change that writes it. Once committed it is a warning, since boards and histories already
rely on its reading.
"""

from __future__ import annotations

from collections.abc import Iterator

from mdproto.protocol.change import Change
from mdproto.protocol.findings import Finding, error, warning
from mdproto.protocol.remarks import TAKE_ANY_WORDS, run_on
from mdproto.protocol.rules import strays
from mdproto.protocol.states import APPROVED
from mdproto.protocol.task import Task
from mdproto.protocol.vocabulary import fold


def unclear_statuses(change: Change) -> Iterator[Finding]:
    after = change.after
    for task in after.board if change.facts.whole else (new for _, new in change.tasks if new):
        if task.state not in TAKE_ANY_WORDS and (words := _run_on(change, task)):
            report = warning if change.facts.historic or _were_there(change, task, words) else error
            value, line = task.status_word + after_the_state(task).partition("\n")[0], task.line_of("status")
            yield report("unclear-status", after.layout.board, line, task.id, value=value, state=task.status_word)


def after_the_state(task: Task) -> str:
    if not task.status or not task.state:
        return ""
    entry = task.fields["status"][0]
    return task.page.visible[entry.value_at + task.status.end : entry.end].rstrip()


def _run_on(change: Change, task: Task) -> str:
    rest = after_the_state(task)
    return rest and run_on(rest, change.after.roles)


def _were_there(change: Change, task: Task, words: str) -> bool:
    """Whether these words stood beside the state before the change. A move replaces only the state's word."""
    old = change.before.board.get(task.key) or change.before.archive.get(task.key)
    if not old:
        return task.body in change.renumbered_bodies or task.body in change.before.board.repeated_bodies
    if task.state is APPROVED and old.state in TAKE_ANY_WORDS:
        return False  # the reason for holding it back would become a condition of the approval
    before = _run_on(change, old)
    return bool(before) and fold(before) == fold(words)


def ticked_lists(change: Change) -> Iterator[Finding]:
    path = change.after.layout.board
    if not change.facts.whole and path not in change.paths:
        return
    if not (lines := strays.ticked_tasks(change.after)):
        return
    committed = {text for _, text in strays.ticked_tasks(change.before)}
    written = [line for line, text in lines if text not in committed]
    if written and not change.facts.historic:
        yield error("unread-shape", path, written[0])
    elif written or change.facts.whole:
        yield warning("unread-shape", path, lines[0][0])
