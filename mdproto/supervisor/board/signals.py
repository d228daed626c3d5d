"""`STOP_NOW` and `PROJECT_STATUS` as they act now. A signal acts once it is saved, and is cleared once that settles."""

from __future__ import annotations

from typing import NamedTuple

from mdproto.protocol import verbs
from mdproto.protocol.card import Card
from mdproto.protocol.signals import ProjectStatus, most_stopped
from mdproto.protocol.snapshot import Snapshot, is_utf8
from mdproto.wording import supervising as words


class Signals(NamedTuple):
    files: Snapshot  # in force
    disk: Snapshot
    settled: Snapshot  # the last save that has settled
    pushed: Snapshot | None = None  # the remote's files, while they cannot be pulled

    def _texts(self, path: str) -> list[str]:
        now, committed = self.disk.files.get(path), self.files.files.get(path)
        texts = [now] if now == committed else [now, self.settled.files.get(path, committed)]
        return [text for text in (self.pushed and self.pushed.files.get(path), *texts) if text]

    def stop_now(self, card: Card) -> str | None:
        for text in self._texts(card.path):
            if reason := (card if text == card.text else Card(card.path, text)).stop_now:
                return reason
            if not is_utf8(text) and "\0" in text:
                return words.UNREADABLE_CARD(path=card.path)
        return None

    def project_status(self) -> ProjectStatus:
        pages = {path: self._texts(path) for path in self.files.status_pages}
        settled = {path: texts[-1] for path, texts in pages.items() if texts and texts[-1] != self.disk.files.get(path)}
        others = [Snapshot(settled, self.disk.layout) if settled else None, self.pushed]
        return most_stopped([self.disk.project_status, *(files.project_status for files in others if files)])

    def for_agents(self) -> Snapshot:
        """The files in force, with the signals as they act now."""
        files = self.files
        for card in self.files.cards:
            if (reason := self.stop_now(card)) != card.stop_now:
                files = verbs.set_stop(files, card.role, reason or "").after
        status = self.project_status()
        if status is not files.project_status:
            status = ProjectStatus.PAUSED if status is ProjectStatus.UNKNOWN else status
            files = verbs.set_project_status(files, status).after
        return files
