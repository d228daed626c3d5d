"""Committing the PM's saves once they have settled."""

from __future__ import annotations

from mdproto.project.language import language
from mdproto.project.saves.commit import commit_saves
from mdproto.project.saves.stale import StaleGuard
from mdproto.project.write.writer import Writer
from mdproto.protocol.findings import ERROR
from mdproto.protocol.snapshot import Snapshot
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.records.journal import Journal
from mdproto.wording import supervising as words


class SaveCommitter:
    def __init__(self, checkout: Checkout, journal: Journal) -> None:
        self.checkout, self.journal = checkout, journal
        self._stale = StaleGuard(checkout.project)
        self._reported: set[object] = set()

    def settle(self) -> None:
        """Let the last save take effect, if it has been quiet for long enough."""
        checkout = self.checkout
        if checkout.sync.pulls and checkout.due is not None and self._on_disk().files != checkout.disk.files:
            return  # it is being typed in, and the next look starts the wait again
        if checkout.has_settled() and not checkout.hold:
            with checkout.sync.pushing("save"):
                checkout.write(self.take_effect)
            checkout.due = None
            checkout.look()

    def _on_disk(self) -> Snapshot:
        return self.checkout.project.working(self.checkout.layout).reusing(self.checkout.disk)

    def take_effect(self, writer: Writer) -> None:
        checkout, journal, saved = self.checkout, self.journal, self._on_disk()
        if checkout.sync.pulls:
            checkout.disk = saved  # the pull has changed the files, which is no reason to wait again
        if saved.files != checkout.disk.files:
            return
        for restored in self._stale.reconcile(writer, saved):
            conflict = bool(restored.conflict_tasks)
            journal.say("stale-save", restored.message, needs_pm=conflict, backup=str(restored.backup))
            saved = checkout.disk = saved.replace({restored.path: restored.text})
        if checkout.settings().pm_saves != "commit":
            return
        checkout.quick_cancels.commit(writer, saved)
        saves = commit_saves(writer, saved)
        if saves.commit:
            journal.say("saved", words.SAVED(commit=saves.commit[:7]), commit=saves.commit)
        for finding in saves.findings:
            if finding.identity not in self._reported:
                lang = language(checkout.files)
                text, serious = finding.as_text(lang), finding.severity == ERROR
                journal.say("finding", text, needs_pm=serious, task=finding.task, finding=finding.as_json(lang))
        self._reported = {finding.identity for finding in saves.findings}
