"""What the judge has to say. Its words are in `wording.findings`, loaded only when they are needed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from mdproto.protocol.lines import squeeze
from mdproto.protocol.text import one_line

ERROR, WARNING = "error", "warning"
_ADVICE = ("near", "known")


class Finding(NamedTuple):
    key: str  # the rule, and after a dot which of its messages
    severity: str
    path: str
    line: int
    task: str | None
    details: dict[str, str]

    @property
    def rule(self) -> str:
        return self.key.partition(".")[0]

    @property
    def message(self) -> str:
        return self.words("en")[0]

    @property
    def fix(self) -> str:
        return self.words("en")[1]

    def words(self, lang: str) -> tuple[str, str]:
        from mdproto.wording.findings import DID_YOU_MEAN, FINDINGS

        fields = {"task": self.task or "", "path": self.path, **self.details}
        message, fix = (words.in_language(lang, **fields) for words in FINDINGS[self.key])
        near = self.details.get("near")
        return message, DID_YOU_MEAN.in_language(lang, near=near, fix=fix) if near else fix

    def headline(self, lang: str = "en") -> str:
        return f"{one_line(self.path)}:{self.line}: {self.severity} {self.rule}: {self.words(lang)[0]}"

    def as_text(self, lang: str = "en") -> str:
        from mdproto.wording.findings import WITH_FIX

        return WITH_FIX.in_language(lang, cause=self.headline(lang), fix=self.words(lang)[1])

    def as_json(self, lang: str = "en") -> dict[str, Any]:
        message, fix = self.words(lang)
        place = {"path": self.path, "line": self.line, "task": self.task}
        return {"rule": self.rule, "severity": self.severity, **place, "message": message, "fix": fix}

    @property
    def identity(self) -> tuple[object, ...]:
        """What stays the same when lines move, white space changes, or the advice does."""
        return self.key, self.path, self.task, *(squeeze(v) for k, v in self.details.items() if k not in _ADVICE)


def error(key: str, path: str, line: int, task: str | None = None, **details: object) -> Finding:
    return Finding(key, ERROR, path, line, task, {k: one_line(str(v), 300) for k, v in details.items()})


def warning(key: str, path: str, line: int, task: str | None = None, **details: object) -> Finding:
    return error(key, path, line, task, **details)._replace(severity=WARNING)


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == ERROR]


def exit_code(findings: Iterable[Finding]) -> int:
    """0 fine, 1 refused by the protocol, 2 bad settings or unreadable input."""
    rules = {finding.rule for finding in errors(findings)}
    return 2 if rules & {"not-utf8", "too-large", "bad-setting"} else 1 if rules else 0
