"""One buffer of a draft, and the questions about it that go to the judge."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from mdproto.lsp.buffer import Buffer
from mdproto.lsp.documents import Draft
from mdproto.project.language import language
from mdproto.protocol.edits import Splice, apply
from mdproto.protocol.facts import Facts
from mdproto.protocol.findings import Finding, errors
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.task import Task
from mdproto.wording import Words

# A new submission block has a blank for its writer to fill.
_LEFT_TO_TYPE = "incomplete-submission"
# Said once for the whole change, so it may have been said before the edit in question.
_ABOUT_THE_WRITER = ("no-role", "unknown-role", "read-only-run")


class Suggestion(NamedTuple):
    title: str
    splices: Sequence[Splice]


class View:
    def __init__(self, draft: Draft, buffer: Buffer) -> None:
        self.draft, self.buffer, self.files = draft, buffer, draft.after
        self.lang = language(draft.after)
        self.is_board = buffer.path == draft.after.layout.board
        # False while the file on disk is not UTF-8, when offsets in the snapshot are not the buffer's.
        self.is_readable = draft.after.files.get(buffer.path) == buffer.text

    def say(self, words: Words, **fields: str) -> str:
        return words.in_language(self.lang, **fields)

    def task_at(self, offset: int) -> Task | None:
        if not self.is_board:
            return None
        spans, at = self.files.board.spans, min(offset, len(self.buffer.text) - 1)
        return next((self.files.board[key] for key, (start, end) in spans.items() if start <= at < end), None)

    def edited(self, splices: Sequence[Splice]) -> Snapshot:
        return self.files.replace({self.buffer.path: apply(self.buffer.text, *splices)})

    @cached_property
    def _present(self) -> set[tuple[object, ...]]:
        return {finding.identity for finding in self.draft.findings}

    def _is_new(self, finding: Finding) -> bool:
        return finding.identity not in self._present and finding.rule != _LEFT_TO_TYPE

    def permits(self, splices: Sequence[Splice], task: str) -> bool:
        """Whether the judge would accept the task's state, and find nothing new, after these splices."""
        after = self.edited(splices)
        if task not in after.board:
            return False
        lines = after.board[task].line, after.board[task].line_of("status")
        return not any(
            self._is_new(finding)
            or finding.rule in _ABOUT_THE_WRITER
            or (finding.task == task and finding.line in lines)
            for finding in errors(self.draft.judge(after))
        )

    def mends(self, splices: Sequence[Splice], finding: Finding) -> bool:
        """Whether these splices take the finding away, and bring no new error."""
        after = self.edited(splices)
        found = self.draft.judge(after)
        if after.files == self.files.files or any(map(self._is_new, errors(found))):
            return False

        def count(findings: list[Finding]) -> int:
            return sum(other.identity == finding.identity for other in findings)

        if finding.identity in self._present:
            return count(found) < count(self.draft.findings)
        return not count(self.draft.judge(after, Facts(whole=True)))
