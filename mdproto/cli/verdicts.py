"""Printing findings, each with the commit that it is about if there is one."""

from __future__ import annotations

from collections.abc import Sequence

from mdproto import wording
from mdproto.cli.output import say, say_json
from mdproto.protocol.findings import Finding, errors

Found = Sequence[tuple[str | None, Finding]]

_SHORT = 7


def as_text(found: Found, *, err: bool = False) -> None:
    lang = wording.language()
    for commit, finding in found:
        say((f"{commit[:_SHORT]} " if commit else "") + finding.as_text(lang), err=err)


def as_json(found: Found) -> None:
    lang = wording.language()
    rows = [finding.as_json(lang) | ({"commit": commit} if commit else {}) for commit, finding in found]
    say_json({"ok": not errors(finding for _, finding in found), "findings": rows})


def as_annotations(found: Found) -> None:
    """GitHub Actions' workflow commands."""
    lang = wording.language()
    for commit, finding in found:
        place = f"file={_property(finding.path)},line={finding.line},title={_property(finding.rule)}"
        words = (f"{commit[:_SHORT]}: " if commit else "") + "\n".join(finding.words(lang))
        say(f"::{finding.severity} {place}::{_data(words)}")


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
