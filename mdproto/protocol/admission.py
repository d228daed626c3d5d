"""An agent's change to its copy of the files, cut into parts that can be admitted one by one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mdproto.protocol import edits
from mdproto.protocol.change import entries_text, new_submissions
from mdproto.protocol.page import squeeze
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import IN_PROGRESS, State
from mdproto.protocol.task import Task
from mdproto.protocol.verbs import on_board


class Offer(NamedTuple):
    """Text to put on a task, or with no task in the role's private notes."""

    role: str
    task: str | None = None
    state: State | None = None
    status: str = ""  # the new status line
    entries: tuple[str, ...] = ()  # submissions, notes or questions to append
    replaces: str = ""  # the note that the first entry is a longer version of
    commit: str = ""
    question: str = ""

    def cleaned(self, clean: Callable[[str], str]) -> Offer:
        entries = tuple(map(clean, self.entries))
        texts = clean(self.status), entries, clean(self.replaces), self.commit, clean(self.question)
        return Offer(self.role, self.task, self.state, *texts)


def offers(base: Snapshot, copy: Snapshot, role: str, tasks: tuple[str, ...]) -> Iterator[Offer]:
    """The parts that might be legal. Whatever else differs from `base` never leaves the copy."""
    old_card = base.card(role)
    new_card = old_card and copy.card_at(old_card.path)
    if old_card and new_card and (added := _continuation(old_card.notes, new_card.notes)):
        yield Offer(role, entries=(added,))
    for key in tasks:
        old, new = base.board.get(key), copy.board.get(key)
        if old and new and old.text != new.text:
            yield from _notes(role, old, new)
            yield from _move(role, old, new)


def _continuation(old: str, new: str) -> str:
    """What `new` adds to the end of `old`."""
    wanted = squeeze(old)
    if not squeeze(new).startswith(wanted):
        return ""
    lines, seen = new.split("\n"), 0
    for number, line in enumerate(lines):
        seen += len(squeeze(line))
        if seen > len(wanted):
            return "\n".join(lines[number:]).rstrip()
    return ""


def _notes(role: str, old: Task, new: Task) -> Iterator[Offer]:
    for key in ("note", "question"):
        before, after = entries_text(old, key), entries_text(new, key)
        if before == after or len(after) < len(before) or not "".join(after).startswith("".join(before)):
            continue
        extended = bool(before) and before[-1] != after[len(before) - 1]
        added = tuple(map(new.raw, new.fields[key][len(before) - extended :]))
        replaces = old.raw(old.fields[key][-1]) if extended else ""
        question = new.texts(key)[-1] if key == "question" else ""
        yield Offer(role, new.id, entries=added, replaces=replaces, question=question)


def _move(role: str, old: Task, new: Task) -> Iterator[Offer]:
    if not new.state or entries_text(old, "status")[:1] == entries_text(new, "status")[:1]:
        return
    # A submission travels with its status, never before it: the judge and the test see the two together.
    blocks = [] if new.state is IN_PROGRESS or new.state is old.state else new_submissions(old, new)
    texts, commit = tuple(new.raw(block.entry) for block in blocks), blocks[-1].commit if blocks else ""
    yield Offer(role, new.id, new.state, new.raw(new.fields["status"][0]), texts, commit=commit)


def applied(files: Snapshot, offer: Offer) -> Snapshot:
    """`files` with the offer in them. What they hold already is not added again."""
    if offer.task is None:
        card = files.card(offer.role)
        if not card or squeeze(card.notes).endswith(squeeze(offer.entries[0])):
            return files
        splice = edits.append_private_lines(card, files.layout.lang, offer.entries[0].split("\n"))
        return files.replace({card.path: edits.apply(card.text, splice)})
    task = files.board.get(offer.task)
    if not task or not task.status:
        return files
    present = {squeeze(task.raw(entry)): entry for entry in task.entries if entry.key}
    # The same block may be handed in again after a rejection, within the same minute.
    again = bool(offer.commit) and task.state is IN_PROGRESS
    added = [text for text in offer.entries if again or squeeze(text) not in present]
    rewritten = [(task.fields["status"][0], offer.status)] if offer.status else []
    if added and (longer := present.get(squeeze(offer.replaces))):
        rewritten.append((longer, added.pop(0)))
    newline = task.page.newline
    splices = [(e.start, e.start + len(task.raw(e)), newline.join(_lines(text))) for e, text in rewritten]
    if added:
        splices.append(edits.append_lines(task, [line for text in added for line in _lines(text)]))
    return on_board(files, *splices)


def _lines(text: str) -> list[str]:
    return [line.rstrip("\r") for line in text.split("\n")]
