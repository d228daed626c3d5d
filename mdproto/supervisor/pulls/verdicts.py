"""Writing on the board what has happened on the forge, as the PM's delegate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from mdproto.errors import Problem
from mdproto.git.repository import Repository
from mdproto.project import trailers
from mdproto.project.actor import THE_PM
from mdproto.project.verbs.seen import as_seen, note_approvals
from mdproto.project.verbs.transaction import commit_edit
from mdproto.project.write.writer import Writer
from mdproto.protocol import edits, verbs
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import ACCEPTED, APPROVED, BLOCKED, HANDED_IN, REJECTED, SUBMITTED, State
from mdproto.protocol.text import one_line
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.pulls.look import Verdict
from mdproto.supervisor.records.journal import Journal
from mdproto.wording import pulls as words
from mdproto.wording import supervising

_VERBS = {APPROVED: "approve", BLOCKED: "block", REJECTED: "reject", SUBMITTED: "unblock"}
Tell = Callable[[Journal], None]  # once it is pushed. There is none if another machine was first


def was_acted_on(repo: Repository, key: str, commit: str) -> bool:
    """Whether the board, as of that commit, has had the verdict with this key."""
    return bool(repo.about(("log", "-1", "--format=%H", f"--grep=^{trailers.FORGE}: {key}$"), commit))


class Address(NamedTuple):
    task: str
    url: str

    def commit(self, writer: Writer) -> Tell | None:
        def edit(before: Snapshot) -> verbs.Edit:
            found = verbs.find(before, self.task)
            splices = [] if found.pull_request == self.url else [edits.append_field(found, "pull", self.url)]
            return verbs.Edit(verbs.on_board(before, *splices), words.RECORDED(task=self.task), self.task)

        return self._tell if commit_edit(writer, THE_PM, edit, [(trailers.SUPERVISOR, "pull-request")]).commit else None

    def _tell(self, journal: Journal) -> None:
        journal.say("pull-request", words.OPENED(task=self.task, url=self.url), task=self.task, url=self.url)


class Decision(NamedTuple):
    task: str
    seen: str  # the submission that it is about
    verdict: Verdict
    is_spent: bool  # the task has been sent back too often, and is blocked instead

    def commit(self, writer: Writer) -> Tell | None:
        task, seen, verdict, is_spent = self
        if was_acted_on(writer.repo, verdict.key, writer.head or "HEAD"):
            return None
        state = as_seen(verbs.find(writer.before, task), seen).state
        moves, lines = _moves(verdict.kind, state), [(trailers.FORGE, verdict.key)]
        if verdict.kind == "send-back":
            moves = [BLOCKED] if is_spent and moves else moves
            lines.append((trailers.SUPERVISOR, "block" if is_spent else trailers.SEND_BACK))

        def edit(to: State, is_first: bool, before: Snapshot) -> verbs.Edit:
            if to is state and is_first:
                return verbs.append(before, task, "note", verdict.reason)
            if to is APPROVED:
                return verbs.move(before, task, "approve", to)._replace(reason=verdict.reason)
            reason, lead = verdict.reason if is_first else "", "rejected" if moves[-1] is REJECTED else "blocked"
            return verbs.move(before, task, _VERBS[to], to, reason, lead)

        for number, to in enumerate(moves):
            commit_edit(
                writer, THE_PM, partial(edit, to, not number), lines, if_legal=partial(note_approvals, writer.project)
            )
        return partial(self._tell, moves[-1]) if moves else None

    def _tell(self, state: State, journal: Journal) -> None:
        task, why = self.task, one_line(self.verdict.reason, 400)
        if state is APPROVED:
            journal.say("approved", words.OF_TASK(task=task, said=why), task=task)
        else:
            event, said = ("blocked", supervising.BLOCKED) if state is BLOCKED else ("sent-back", supervising.SENT_BACK)
            journal.say(event, said(task=task, why=why), needs_pm=state is BLOCKED, task=task)


News = Address | Decision


def _moves(kind: str, state: State | None) -> list[State]:
    """Each is a move that the table of states has. None are left once another machine has made them."""
    if kind == "block":
        return [BLOCKED]
    if kind in ("reject", "send-back"):
        return [REJECTED] if state is SUBMITTED else [BLOCKED, REJECTED] if state in ACCEPTED else []
    if kind == "merged" and state not in HANDED_IN:
        return [*([] if state is BLOCKED else [BLOCKED]), SUBMITTED, APPROVED]
    return [APPROVED] if state is SUBMITTED else []


def write_all(checkout: Checkout, journal: Journal, news: Sequence[News]) -> list[Problem]:
    """In one push. If that fails, each is written by itself, and their obstacles are returned."""
    if news[1:]:
        with suppress(Problem), checkout.sync.pushing("verdicts"):
            _write(checkout, journal, news)
            return []
    troubles = []
    for each in news:
        try:
            with checkout.sync.pushing("forge", each.task):
                _write(checkout, journal, [each])
        except Problem as trouble:
            troubles.append(trouble)
    return troubles


def _write(checkout: Checkout, journal: Journal, news: Sequence[News]) -> None:
    def commit_all(writer: Writer) -> list[Tell | None]:
        with writer.together(f"news of {', '.join(dict.fromkeys(each.task for each in news))}"):
            return [each.commit(writer) for each in news]

    for tell in filter(None, checkout.write(commit_all)):
        tell(journal)
    checkout.look()
