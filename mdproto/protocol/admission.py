"""An agent's change to its copy of the files, cut into parts that can be admitted one by one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mdproto.protocol import edits
from mdproto.protocol.card import Card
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
    had: tuple[int, ...] = ()  # how often the base held each entry, which tells a repeat from a second admission

    def cleaned(self, clean: Callable[[str], str]) -> Offer:
        return self._replace(
            status=clean(self.status),
            entries=tuple(map(clean, self.entries)),
            replaces=clean(self.replaces),
            question=clean(self.question),
        )


def offers(base: Snapshot, copy: Snapshot, role: str, tasks: tuple[str, ...]) -> Iterator[Offer]:
    """The parts that might be legal. Whatever else differs from `base` never leaves the copy."""
    old_card = base.card(role)
    new_card = old_card and copy.card_at(old_card.path)
    if old_card and new_card:
        yield from _private_notes(role, old_card.notes, new_card.notes)
    for key in tasks:
        old, new = base.board.get(key), copy.board.get(key)
        if old and new and old.text != new.text:
            yield from _notes(role, old, new)
            yield from _move(role, old, new)


def offers_since(origin: Snapshot, base: Snapshot, copy: Snapshot, role: str, tasks: tuple[str, ...]) -> list[Offer]:
    """`offers`, for a copy that git may have put back to `origin`, the start of its run."""

    def status(files: Snapshot, offer: Offer) -> list[str]:
        return entries_text(files.board.get(offer.task or ""), "status")

    found = [o for o in offers(base, copy, role, tasks) if not o.state or status(copy, o) != status(origin, o)]
    covered = {offer.task for offer in found if not offer.state}
    for offer in offers(origin, copy, role, tasks) if origin.files != base.files else ():
        if offer.state or offer.task in covered:
            continue
        if offer.task:
            found.append(offer)
        elif (card := base.card(role)) and not _extends(card.notes, copy.card_at(card.path)):
            lines = [line for line in offer.entries[0].split("\n") if line.strip()]
            found += [Offer(role, entries=(line,), had=(0,)) for line in lines]
    return [offer for offer in found if offer.state or applied(base, offer).files != base.files]


def _extends(notes: str, card: Card | None) -> bool:
    return bool(card and squeeze(card.notes).startswith(squeeze(notes)))


def _private_notes(role: str, old: str, new: str) -> Iterator[Offer]:
    wanted = squeeze(old)
    if not squeeze(new).startswith(wanted):
        return
    lines, seen = new.split("\n"), 0
    for number, line in enumerate(lines):
        if seen + len(squeeze(line)) > len(wanted):
            added = ("\n".join(lines[number:]).rstrip(),)
            replaces = old.rstrip().rpartition("\n")[2] if seen < len(wanted) else ""
            yield Offer(role, entries=added, replaces=replaces, had=_counts(old, added))
            return
        seen += len(squeeze(line))


def _counts(text: str, entries: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(map(squeeze(text).count, map(squeeze, entries)))


def _notes(role: str, old: Task, new: Task) -> Iterator[Offer]:
    for key in ("note", "question"):
        before, after = entries_text(old, key), entries_text(new, key)
        if before == after or len(after) < len(before) or not "".join(after).startswith("".join(before)):
            continue
        extended = bool(before) and before[-1] != after[len(before) - 1]
        added = tuple(map(new.raw, new.fields[key][len(before) - extended :]))
        replaces = old.raw(old.fields[key][-1]) if extended else ""
        question = new.texts(key)[-1] if key == "question" else ""
        yield Offer(role, new.id, entries=added, replaces=replaces, question=question, had=_counts(old.text, added))


def _move(role: str, old: Task, new: Task) -> Iterator[Offer]:
    if not new.state or entries_text(old, "status")[:1] == entries_text(new, "status")[:1]:
        return
    # A submission travels with its status, never before it: the judge and the test see the two together.
    blocks = [] if new.state is IN_PROGRESS or new.state is old.state else new_submissions(old, new)
    texts, commit = tuple(new.raw(block.entry) for block in blocks), blocks[-1].commit if blocks else ""
    status = new.raw(new.fields["status"][0])
    yield Offer(role, new.id, new.state, status, texts, commit=commit, had=_counts(old.text, texts))


def applied(files: Snapshot, offer: Offer) -> Snapshot:
    """`files` with the offer in them. What they hold already is not added again."""
    if offer.task is None:
        return _on_card(files, offer)
    task = files.board.get(offer.task)
    if not task or not task.status:
        return files
    present = {squeeze(task.raw(entry)): entry for entry in task.entries if entry.key}
    added = _missing(task.text, offer)
    rewritten = [(task.fields["status"][0], offer.status)] if offer.status else []
    if added and (longer := present.get(squeeze(offer.replaces))):
        rewritten.append((longer, added.pop(0)))
    newline = task.page.newline
    splices = [(e.start, e.start + len(task.raw(e)), newline.join(_lines(text))) for e, text in rewritten]
    if added:
        splices.append(edits.append_lines(task, [line for text in added for line in _lines(text)]))
    return on_board(files, *splices)


def _on_card(files: Snapshot, offer: Offer) -> Snapshot:
    card = files.card(offer.role)
    if not card or not _missing(card.notes, offer):
        return files
    lines, notes = _lines(offer.entries[0]), card.notes.rstrip()
    if offer.replaces and card.notes_span and notes.endswith(offer.replaces):
        end = card.notes_span[1] + len(notes)
        splice = end - len(offer.replaces), end, card.page.newline.join(lines)
    else:
        splice = edits.append_private_lines(card, files.layout.lang, lines)
    return files.replace({card.path: edits.apply(card.text, splice)})


def _missing(text: str, offer: Offer) -> list[str]:
    counts = zip(offer.entries, _counts(text, offer.entries), offer.had, strict=True)
    return [entry for entry, now, before in counts if now <= before]


def _lines(text: str) -> list[str]:
    return [line.rstrip("\r") for line in text.split("\n")]
