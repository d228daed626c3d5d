"""Who may write what in a task."""

from __future__ import annotations

from collections.abc import Iterator

from mdproto.protocol.change import Change, entries_text, first_difference, new_submissions, state_word
from mdproto.protocol.findings import Finding, error, warning
from mdproto.protocol.lines import squeeze
from mdproto.protocol.states import (
    BLOCKED,
    FIRST,
    IN_PROGRESS,
    PM_ONLY,
    READY,
    REJECTED,
    REMOVABLE,
    SUBMITTED,
    Party,
    State,
    reachable,
    steps,
)
from mdproto.protocol.task import OWNERS_ENTRIES, Task


def removal(change: Change, old: Task) -> Iterator[Finding]:
    path, board = change.layout.board, change.before.board
    if not change.by_pm:
        yield error("pm-only.remove-task", path, old.line, old.id, who=change.who)
    elif old.state and old.state not in REMOVABLE and old.id not in board.repeats:
        if old.body in change.renumbered_bodies:
            return
        yield error("illegal-removal", path, old.line, old.id, state=old.status_word)


def addition(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    if old:
        return
    path = change.layout.board
    if not change.by_pm:
        yield error("pm-only.add-task", path, new.line, new.id, who=change.who)
    elif new.state and new.state not in FIRST and not _is_archived(change, new):
        parties = change.parties(old, new)
        onward = reachable(READY, parties, submits=bool(new.submissions), has_submission=False)
        if new.state is BLOCKED or new.state not in onward:
            yield error("illegal-start", path, new.line_of("status"), new.id, state=new.status_word)


def reused_id(change: Change) -> Iterator[Finding]:
    after, layout = change.after, change.layout
    if change.facts.whole:
        reused = [after.board[key] for key in after.reused_ids()]
    else:
        reused = [new for old, new in change.tasks if new and not old and _is_archived(change, new)]
    for task in reused:
        yield error("reused-id", layout.board, task.line, task.id, archive=layout.archive)


def _is_archived(change: Change, task: Task) -> bool:
    return task.id in change.after.archive and task.id in change.before.archive


def is_a_repair(change: Change, old: Task | None, new: Task) -> bool:
    """Whether the PM is sorting out duplicate ids, or bringing a task back from the archive."""
    before = change.before
    if not change.by_pm:
        return False
    if new.id in before.board.repeats or new.id in change.after.board.repeats:
        return True
    if old:
        return False
    if new.body in change.renumbered_bodies:
        return True
    archived = None if new.id in change.after.archive else before.archive.get(new.id)
    return new.body in before.board.repeated_bodies or bool(archived and archived.body == new.body)


def definition(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    if old and not change.by_pm and old.definition != new.definition:
        seen = {squeeze(old.raw(entry)) for entry in old.entries}
        own = (e for e in new.entries if e.key not in OWNERS_ENTRIES)
        offset = next((e.start for e in own if squeeze(new.raw(e)) not in seen), None)
        line = new.page.line(offset) if offset else new.line + first_difference(old.text, new.text) - 1
        yield error("pm-only.definition", change.layout.board, line, new.id, who=change.who)


def status_line(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    """The words beside a state belong to whoever may write that state."""
    if not old or change.by_pm or change.is_review or _is_a_move(old, new):
        return
    if old.state is new.state and entries_text(old, "status") == entries_text(new, "status"):
        return
    # An owner's slip of the pen is an unknown status, and needs no second finding.
    slip = old.state and not new.state
    if not change.parties(old, new) or not (slip or old.state in (IN_PROGRESS, SUBMITTED)):
        yield error("pm-only.status-line", change.layout.board, new.line_of("status"), new.id, who=change.who)


def _is_a_move(old: Task, new: Task) -> bool:
    return bool(old.state and new.state and old.state is not new.state)


def move(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    if not old or not old.state or not new.state or old.state is new.state or change.is_review:
        return
    path, line, parties = change.layout.board, new.line_of("status"), change.parties(old, new)
    names = {"who": change.who, "old": state_word(old.state, new), "new": state_word(new.state, new)}
    submits, had = bool(new_submissions(old, new)), bool(new.submissions)
    if new.state in reachable(old.state, parties, submits=submits, has_submission=had):
        return
    if new.state in PM_ONLY and not change.by_pm:
        yield error("pm-only.state", path, line, new.id, **names)
    elif new.state in reachable(old.state, parties, submits=True, has_submission=True):
        yield error("no-submission", path, line, new.id, **names)
    elif not parties or (Party.OWNER not in parties and new.state in _owners_reach(old.state)):
        yield error("owner-only.state", path, line, new.id, owner=", ".join(old.owners) or "-", **names)
    else:
        allowed = ", ".join(state_word(state, new) for state in steps(old.state, parties))
        yield error("illegal-move" if allowed else "illegal-move.none", path, line, new.id, allowed=allowed, **names)


def _owners_reach(state: State) -> set[State]:
    return reachable(state, [Party.OWNER], submits=True, has_submission=True)


def notes(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    if change.by_pm or not old:
        return
    for key in ("note", "question"):
        before, after = "".join(entries_text(old, key)), "".join(entries_text(new, key))
        if before == after:
            continue
        line = new.page.line(new.fields[key][-1].start) if key in new.fields else new.line
        if not change.parties(old, new) and not (key == "note" and change.is_review):
            yield error("owner-only.note", change.layout.board, line, new.id, who=change.who)
        elif not after.startswith(before):
            yield error("append-only.note", change.layout.board, new.line_of(key), new.id, who=change.who)


def no_reason(change: Change, old: Task | None, new: Task) -> Iterator[Finding]:
    turned_back = old and new.state in (REJECTED, BLOCKED) and old.state not in (new.state, BLOCKED)
    if turned_back and (change.by_pm or change.facts.run) and not new.added_since(old):
        yield warning("no-reason", change.layout.board, new.line_of("status"), new.id, state=new.status_word)
