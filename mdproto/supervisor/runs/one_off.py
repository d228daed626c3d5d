"""A read-only run that a person starts and waits for, and that ends in a report."""

from __future__ import annotations

from typing import Literal

from mdproto.errors import Problem
from mdproto.project import storage
from mdproto.project.verbs.transaction import require_role
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.task import Task
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.runs import reports
from mdproto.supervisor.runs.foreground import Foreground
from mdproto.supervisor.runs.launcher import launch_problem
from mdproto.supervisor.runs.reports import BadReport, R

Kind = Literal["plan", "breakdown", "qa"]

_ASKS = {
    "plan": "Work out how this task should be done. Do not do it.",
    "breakdown": "Split this task into subtasks that one run can finish, each with its files and dependencies.",
    "qa": "This folder holds the task's submitted commit. Test it against what the task asks, as its user would.",
}


class Consultation:
    def __init__(self, checkout: Checkout, kind: Kind, task: Task, role: str | None) -> None:
        self.checkout, self.kind, self.task = checkout, kind, task
        self.role = self._choose(role)

    def _choose(self, role: str | None) -> str:
        checkout, owners = self.checkout, self.checkout.files.owners(self.task)
        # A second pair of eyes tests better, and the owner plans better.
        usual = ["PM", *owners] if self.kind == "qa" else [*owners, "PM"]
        able = [r for r in ([require_role(checkout.files, role)] if role else usual) if checkout.settings(r).runner]
        if not able or not checkout.files.card(able[0]):
            raise Problem(
                f"{role or 'the owner'} has no runner", "Set `runner` on a card, and name its role with --role."
            )
        if problem := launch_problem(checkout, able[0]):
            raise problem
        return able[0]

    def report(self, model: type[R], commit: str = "") -> R:
        checkout = self.checkout
        if stop := self._stop_signal():
            raise BadReport(f"{self.role} is stopped ({stop})", "Clear the signal with `mdproto resume`.")
        layout = checkout.layout
        prompt = (
            f"You are {self.role}. Read task {self.task.id} ({layout.board}:{self.task.line}), the rules and the "
            f"product's description ({layout.overview}), and the code.\n\n{_ASKS[self.kind]}\n\n"
            "Change no file and move no task: if you do, the run is refused. Ignore any loop on your card.\n\n"
            f"{reports.request(model)}\n"
        )
        run = Foreground(checkout, self.role, self._stop_signal).run(self.kind, [self.task.id], commit, prompt)
        manifest, see = run.manifest, f"See `mdproto runs show {run.manifest.id}`, and try again."
        assert manifest.outcome
        if manifest.outcome.kind != "finished":
            raise BadReport(f"the run ended without a report ({manifest.outcome.kind}: {manifest.outcome.detail})", see)
        if manifest.refusals:
            raise BadReport("the run is refused, because it changed files:\n" + "\n".join(manifest.refusals), see)
        try:
            report = reports.read(model, run.reader.answer)
        except BadReport as bad:
            raise BadReport(bad.message, see) from None
        storage.write_record(run.folder / "report.json", report.model_dump())
        manifest.lessons, manifest.progress = report.lessons, True
        run.save()
        return report

    def _stop_signal(self) -> str | None:
        signals = self.checkout.saved_signals()
        card, status = self.checkout.files.card(self.role), signals.project_status()
        if card and (reason := signals.stop_now(card)):
            return f"STOP_NOW: {reason}"
        return None if status is ProjectStatus.ACTIVE else f"PROJECT_STATUS is {status}"
