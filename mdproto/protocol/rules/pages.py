"""Who may write what outside the tasks."""

from __future__ import annotations

from collections.abc import Iterator

from mdproto.protocol.board import Board
from mdproto.protocol.card import settings_shape
from mdproto.protocol.change import Change, first_difference
from mdproto.protocol.findings import Finding, error
from mdproto.protocol.lines import squeeze
from mdproto.protocol.signals import read_signals, status_of
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.vocabulary import LAYOUTS


def pm_pages(change: Change) -> Iterator[Finding]:
    if change.by_pm:
        return
    layout, before, after = change.layout, change.before, change.after
    for path in change.paths:
        if path == layout.overview or path.startswith(f"{layout.progress_dir}/"):
            old, new = before.files.get(path), after.files.get(path)
            if old is None or new is None or _meaning(before, path) != _meaning(after, path):
                yield error("pm-only.page", path, first_difference(old or "", new or ""), who=change.who)
    for path in change.facts.touched:
        if path.startswith(f"{layout.progress_dir}/") and not layout.reads(path):
            yield error("pm-only.page", path, 1, who=change.who)


def _meaning(snapshot: Snapshot, path: str) -> tuple[object, ...]:
    text = snapshot.files[path]
    return squeeze(text), settings_shape(text), _statuses(snapshot, path)


def _statuses(snapshot: Snapshot, path: str) -> list[str]:
    return [status_of(signal) for signal in read_signals(snapshot.page(path), "project_status")]


def board_prose(change: Change) -> Iterator[Finding]:
    path = change.layout.board
    if change.by_pm or path not in change.paths:
        return
    if not change.after.has_board:
        yield error("pm-only.page", path, 1, who=change.who)
        return
    old, new = change.before.board, change.after.board
    before, after = _prose(old), _prose(new)
    if old.spans.keys() != new.spans.keys():
        same = "".join(before.values()) == "".join(after.values())
    else:
        same = before == after and list(old.spans) == list(new.spans)
    if not same or _statuses(change.before, path) != _statuses(change.after, path):
        yield error("pm-only.prose", path, _prose_line(old, new), who=change.who)


def _prose(board: Board) -> dict[str, str]:
    return {key: words for start, end, key in board.prose if (words := squeeze(board.text[start:end]))}


def _prose_line(old: Board, new: Board) -> int:
    was = {key: old.text[start:end] for start, end, key in old.prose}
    for start, end, key in new.prose:
        if squeeze(was.get(key, "")) != squeeze(new.text[start:end]):
            return new.page.line(start) + first_difference(was.get(key, ""), new.text[start:end]) - 1
    return first_difference(old.text, new.text)


def cards(change: Change) -> Iterator[Finding]:
    if change.by_pm:
        return
    for path in change.paths:
        old, new = change.before.card_at(path), change.after.card_at(path)
        if not old and not new:
            continue
        line = first_difference(old.text if old else "", change.after.files.get(path, ""))
        if not old or not new or old.definition != new.definition:
            yield error("pm-only.card", path, line, who=change.who)
        elif squeeze(old.text) == squeeze(new.text):
            continue
        elif not change.is_by(old.role):
            yield error("owner-only.card", path, line, who=change.who, role=old.role)
        elif not squeeze(new.notes_section).startswith(squeeze(old.notes_section)):
            yield error("append-only.card", path, line, who=change.who)


def forbidden_paths(change: Change) -> Iterator[Finding]:
    if not change.by_pm:
        for path, pattern in change.facts.forbidden[:50]:
            yield error("forbidden-path", path, 1, who=change.who, pattern=pattern)


def second_board(change: Change) -> Iterator[Finding]:
    for layout in LAYOUTS:
        if layout is not change.layout and layout.board in change.facts.touched and not change.by_pm:
            yield error("pm-only.page", layout.board, 1, who=change.who)
