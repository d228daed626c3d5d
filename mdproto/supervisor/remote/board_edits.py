"""Admitting a run's changes only together with a renewal of its lease."""

from __future__ import annotations

from collections.abc import Callable

from mdproto.git.remote import Update
from mdproto.project.remote.connection import Purpose
from mdproto.protocol.admission import Offer
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.remote.heartbeat import Heartbeat, LeaseGone
from mdproto.supervisor.runs.board_edits import BoardEdits
from mdproto.supervisor.runs.process import RunProcess


class LeasedEdits(BoardEdits):
    def __init__(self, checkout: Checkout, journal: Journal, run: RunProcess, heartbeat: Heartbeat) -> None:
        super().__init__(checkout, journal, run)
        self._heartbeat = heartbeat
        self._too_late: list[str] = []

    def commit(self, offer: Offer, *, hold_back: bool = False) -> bool:
        heartbeat, tasks = self._heartbeat, [offer.task] if offer.task else self.manifest.tasks[:1]

        def other_refs() -> list[Update]:
            updates = [heartbeat.to_renew(task) for task in tasks]
            if offer.task and offer.state and not self.manifest.traits.gives_verdicts:
                submitted = self.checkout.repo.commit_of(offer.commit) if offer.commit else None
                updates += heartbeat.work.updates(offer.task, submitted)
            return updates

        try:
            with (
                heartbeat.connection.pushing(Purpose("admission", self.manifest.id, other_refs)),
                heartbeat.timing(tasks),
            ):
                return super().commit(offer, hold_back=hold_back)
        except LeaseGone as gone:
            self._too_late = [f"Nothing more was admitted from this run: {gone.message}."]
            return False

    def conclude(self, touched: tuple[str, ...], keep: Callable[[str, str], None]) -> list[str]:
        reasons = super().conclude(touched, keep)
        return self._too_late + reasons

    def refusals(self) -> list[str]:
        return self._too_late + super().refusals()
