"""A read-only run that a person starts and waits for, and that ends in a report."""

from __future__ import annotations

from mdproto.errors import Problem
from mdproto.project import storage
from mdproto.project.verbs.transaction import require_role
from mdproto.protocol.run_kinds import KINDS, RunKind
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.task import Task
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.records.spending import Budgets
from mdproto.supervisor.runs import reports
from mdproto.supervisor.runs.foreground import Foreground
from mdproto.supervisor.runs.launcher import launch_problem
from mdproto.supervisor.runs.reports import BadReport, R
from mdproto.wording.runs import RAISE_DAILY_BUDGET, RAISE_TASK_BUDGET


class Consultation:
    def __init__(self, checkout: Checkout, kind: RunKind, task: Task, role: str | None) -> None:
        self.checkout, self.kind, self.task = checkout, kind, task
        self.role = self._choose(role)

    def _choose(self, role: str | None) -> str:
        checkout, owners = self.checkout, self.checkout.files.owners(self.task)
        # A second pair of eyes tests better, and the owner plans better.
        usual = ["PM", *owners] if KINDS[self.kind].prefers_pm else [*owners, "PM"]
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
        if spent := Budgets(checkout.project, checkout.files, checkout.history).why_not(self.role, self.task.id):
            raise BadReport(str(spent.message), RAISE_TASK_BUDGET() if spent.detail == "task" else RAISE_DAILY_BUDGET())
        layout = checkout.layout
        prompt = (
            f"You are {self.role}. Read task {self.task.id} ({layout.board}:{self.task.line}), the rules and the "
            f"product's description ({layout.overview}), and the code.\n\n{KINDS[self.kind].request}\n\n"
            "Change no file and move no task: if you do, the run is refused. Ignore any loop on your card.\n\n"
            f"{reports.request(model)}\n"
        )
        run = Foreground(checkout, self.role, self._stop_signal).run(self.kind, [self.task.id], commit, prompt)
        manifest, see = run.manifest, f"See `mdproto runs show {run.manifest.id}`, and try again."
        assert manifest.result.outcome
        if manifest.result.outcome.kind != "finished":
            raise BadReport(
                f"the run ended without a report ({manifest.result.outcome.kind}: {manifest.result.outcome.detail})",
                see,
            )
        if manifest.edits.refusals:
            raise BadReport("the run is refused, because it changed files:\n" + "\n".join(manifest.edits.refusals), see)
        try:
            report = reports.read(model, run.reader.answer)
        except BadReport as bad:
            raise BadReport(bad.message, see) from None
        storage.write_record(run.folder / "report.json", report.model_dump())
        manifest.result.lessons, manifest.result.progress = report.lessons, True
        run.save()
        return report

    def _stop_signal(self) -> str | None:
        signals = self.checkout.saved_signals()
        card, status = self.checkout.files.card(self.role), signals.project_status()
        if card and (reason := signals.stop_now(card)):
            return f"STOP_NOW: {reason}"
        return None if status is ProjectStatus.ACTIVE else f"PROJECT_STATUS is {status}"
