"""Findings from the facts that the caller looked up: settings, ignored files and links."""

from __future__ import annotations

from collections.abc import Iterator

from mdproto.protocol.change import Change
from mdproto.protocol.findings import Finding, error, warning


def surroundings(change: Change) -> Iterator[Finding]:
    facts = change.facts
    for path in facts.ignored:
        yield error("ignored-file", path, 1)
    for fault in facts.bad_settings:
        yield error("bad-setting", fault.path, fault.line, cause=fault.detail, advice=fault.fix)
    for fault in facts.broken_links:
        yield warning("broken-link", fault.path, fault.line, target=fault.detail)
    for path in facts.unreachable_cards:
        yield warning("unreachable-card", path, 1, start=change.layout.handover)
