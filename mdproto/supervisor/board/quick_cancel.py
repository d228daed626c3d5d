"""A task that is saved as blocked and then as done is cancelled, even if both saves settle together."""

from __future__ import annotations

from mdproto.project import trailers
from mdproto.project.actor import THE_PM
from mdproto.project.check.judging import judge
from mdproto.project.saves.commit import SAVE, describe
from mdproto.project.verbs.transaction import signed
from mdproto.project.write.writer import Writer
from mdproto.protocol.findings import errors
from mdproto.protocol.merge import with_tasks_from
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import BLOCKED, DONE


class QuickCancels:
    def __init__(self) -> None:
        self._boards: dict[str, str] = {}  # by task, the last unsettled board on which it was blocked

    def notice(self, in_force: Snapshot, disk: Snapshot) -> None:
        for key in disk.board.changed_keys(in_force.board):
            old, new = in_force.board.get(key), disk.board.get(key)
            if old and new and new.state is BLOCKED and old.state not in (BLOCKED, DONE):
                self._boards[key] = disk.board.text

    def commit(self, writer: Writer, saved: Snapshot) -> None:
        """Commit the block by itself. Without it, the settled save would read as an approval."""
        for key, board in self._boards.items():
            before = writer.before
            old, new = before.board.get(key), saved.board.get(key)
            if old and new and new.state is DONE and old.state not in (BLOCKED, DONE):
                after = before.replace({before.layout.board: with_tasks_from(before.board.text, board, [key])})
                if not errors(judge(writer.project, before, after, THE_PM)):
                    message = signed(describe(before, after), after, THE_PM, extra=[(trailers.SUPERVISOR, SAVE)])
                    writer.commit(after, message, files=False)
        self._boards = {}
