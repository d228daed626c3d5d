"""Tasks and signals that stand where they are not read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mdproto.protocol import fields
from mdproto.protocol.findings import Finding, error, warning
from mdproto.protocol.page import HEADING
from mdproto.protocol.signals import read_signals, unread_signals
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.vocabulary import LABELS, fold

_STARTS_WITH_AN_ID = rf"[\W\d_]*+{fields.USUAL_PREFIX}"
_CHECKBOX = r"\s*+[-*+]\s++\[[ xX]\]\s"
_ID_IN_A_LIST = rf"(?:\s*+\||{_CHECKBOX})[\s*_`\[]*+{fields.USUAL_PREFIX}({fields.ID})"
# The other ways to draw a box or a tick, with or without a list around it.
_TICK = (
    rf"(?!{_CHECKBOX})\s*+(?:(?:[-*+•]|\d{{1,9}}[.)、])\s*+)?"
    r"(?:[☐☑☒□■▢◻◼◽◾⬜⬛🔲🔳✅✓✔✗✘❌❎⭕○●◯]\ufe0f?|\\?[\[［【][ \u3000xX✓✔√/~-]?\\?[\]］】](?![(\[:]))"
)


def tasks_outside_tasks(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    if path != snapshot.layout.board:
        return
    page = snapshot.board.page
    for start, end, _ in snapshot.board.prose:
        lines = [(offset, line) for offset, line in page.lines(start, end) if line.strip()]
        for offset, line in _statuses(lines):
            yield error("status-without-id", path, page.line(offset), text=line)
        if shaped := [offset for offset, line in lines if _is_a_task_in_another_shape(snapshot, line)]:
            yield error("unread-shape", path, page.line(shaped[0]))


def _statuses(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Status lines, but for a legend and for a plain line about the whole board below its title."""
    above: list[str] = []
    in_a_section = False
    for offset, line in lines:
        if (field := fields.read_field(line)) and field.key == "status":
            status = fields.read_status(line[field.value_at :])
            in_a_section = in_a_section or any(re.match(_STARTS_WITH_AN_ID, text) for text in above)
            if not status.several and (in_a_section or (status.state and fields.BULLET.match(line))):
                yield offset, line
            above.clear()
        elif heading := re.match(HEADING, line):
            above, in_a_section = [line], len(heading[1]) > 1
        else:
            above.append(line)


def _is_a_task_in_another_shape(snapshot: Snapshot, line: str) -> bool:
    """Beside real tasks, a table or a checklist is a summary, unless it has an id of its own."""
    if not fields.BULLET.match(line) and "|" not in line:
        return False
    if listed := re.match(_ID_IN_A_LIST, line):
        return snapshot.find(fields.task_id(listed[1])) is None
    if snapshot.board.spans or snapshot.archive.spans:
        return False
    # A table that starts with the status column is a legend.
    has_a_status_column = any(LABELS.get(fold(cell)) == "status" for cell in line.strip("| ").split("|")[1:])
    return has_a_status_column or bool(re.match(f"{_CHECKBOX}|{_STARTS_WITH_AN_ID}", line))


def ticked_tasks(snapshot: Snapshot) -> list[tuple[int, str]]:
    """The number and words of each line that is a task with a box or a tick other than markdown's own."""
    board = snapshot.board
    lines = (line for start, end, _ in board.prose for line in board.page.lines(start, end))
    return [
        (board.page.line(offset), fold(line[tick.end() :]))
        for offset, line in lines
        if line
        and (tick := re.match(_TICK, line))
        and _is_a_task_in_another_shape(snapshot, f"- [ ] {line[tick.end() :]}")
    ]


def unread_signal(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    key = "project_status" if path in snapshot.status_pages else "stop_now"
    if path in snapshot.status_pages or path.startswith(f"{snapshot.layout.team_dir}/"):
        for signal in unread_signals(snapshot.page(path), key):
            yield warning("unread-signal", path, signal.line, name=key.upper())


def misplaced_signal(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    """A page's only signal stands below its first section."""
    layout = snapshot.layout
    key = "project_status" if path == layout.overview else "stop_now"
    if path == layout.board or not path.startswith(f"{layout.team_dir}/"):
        return
    page = snapshot.page(path)
    if read_signals(page, key):
        return
    card = snapshot.card_at(path)
    for offset, line in page.lines(0, card.notes_span[0] if card and card.notes_span else None):
        if (field := fields.read_field(line)) and field.key == key:
            yield warning("misplaced-signal", path, page.line(offset), name=key.upper())
            return
