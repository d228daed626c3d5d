"""Whether the board holds tasks that are not read, so that no list passes it off as complete."""

from __future__ import annotations

from mdproto.protocol.findings import Finding, error, warning
from mdproto.protocol.rules import form, strays
from mdproto.protocol.snapshot import Snapshot


def unread_findings(files: Snapshot) -> list[Finding]:
    """Only what lies outside the tasks is looked at, so a large board costs little."""
    path = files.layout.board
    if not files.has_board:
        return [error("missing-file", path, 1)]
    if not files.files[path].strip("\ufeff \t\r\n"):
        return [error("half-written", path, 1)]
    for rules in (form.READABLE_RULES, (form.broken_markup, form.tasks_outside_tasks)):
        if found := [finding for rule in rules for finding in rule(files, path)]:
            return sorted(found, key=lambda finding: finding.line)
    return [warning("unread-shape", path, line) for line, _ in strays.ticked_tasks(files)[:1]]
