"""A read-only run that a person starts and waits for, and that ends in a report."""

from __future__ import annotations

import signal
import threading
import time
from typing import Literal

from mdproto.errors import Problem
from mdproto.posix.children import STOP_SIGNALS
from mdproto.project import storage
from mdproto.project.transaction import require_role
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.task import Task
from mdproto.supervisor import reports
from mdproto.supervisor.admissions import Admissions
from mdproto.supervisor.conclusion import conclude
from mdproto.supervisor.desk import Desk
from mdproto.supervisor.journal import Journal
from mdproto.supervisor.launcher import SET_UP, Launcher, known_secrets
from mdproto.supervisor.observer import launch_problem
from mdproto.supervisor.policy.stopping import KILL_AFTER
from mdproto.supervisor.process import RunProcess
from mdproto.supervisor.reports import BadReport, R
from mdproto.supervisor.secrets import Masker

Kind = Literal["plan", "breakdown", "qa"]

_ASKS = {
    "plan": "Work out how this task should be done. Do not do it.",
    "breakdown": "Split this task into subtasks that one run can finish, each with its files and dependencies.",
    "qa": "This folder holds the task's submitted commit. Test it against what the task asks, as its user would.",
}


class Consultation:
    def __init__(self, desk: Desk, kind: Kind, task: Task, role: str | None) -> None:
        self.desk, self.kind, self.task = desk, kind, task
        self.role = self._choose(role)
        self._woken = threading.Event()

    def _choose(self, role: str | None) -> str:
        desk, owners = self.desk, self.desk.files.owners(self.task)
        # A second pair of eyes tests better, and the owner plans better.
        usual = ["PM", *owners] if self.kind == "qa" else [*owners, "PM"]
        able = [r for r in ([require_role(desk.files, role)] if role else usual) if desk.settings(r).runner]
        if not able or not desk.files.card(able[0]):
            raise Problem(
                f"{role or 'the owner'} has no runner", "Set `runner` on a card, and name its role with --role."
            )
        if problem := launch_problem(desk, able[0]):
            raise problem
        return able[0]

    def report(self, model: type[R], commit: str = "") -> R:
        desk = self.desk
        if stop := self._stop_signal():
            raise BadReport(f"{self.role} is stopped ({stop})", "Clear the signal with `mdproto resume`.")
        journal, launcher = Journal(desk.project), Launcher(desk, self._woken.set)
        journal.mask = Masker(known_secrets(desk))
        self._clear_away_the_dead(journal)
        run = launcher.prepare(self.kind, self.role, [self.task.id], commit)
        admissions = Admissions(desk, journal, run)
        for number in STOP_SIGNALS:  # a closed terminal must not leave the agent running
            signal.signal(number, signal.default_int_handler)
        try:
            self._run(launcher, admissions, model)
        except BaseException:
            self._end(run, "stopped", "it was interrupted")
            raise
        finally:
            conclude(admissions)
            run.unmark()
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

    def _run(self, launcher: Launcher, admissions: Admissions, model: type[R]) -> None:
        run, layout = admissions.run, self.desk.layout
        if run.manifest.phase == "setup":
            launcher.spawn(run)
            self._wait(run)
            if run.exit()[0] != 0 or run.manifest.ending:
                return
            admissions.space.mark(SET_UP)
            run.manifest.phase = "main"
        prompt = (
            f"You are {self.role}. Read task {self.task.id} ({layout.board}:{self.task.line}), the rules and the "
            f"product's description ({layout.overview}), and the code.\n\n{_ASKS[self.kind]}\n\n"
            "Change no file and move no task: if you do, the run is refused. Ignore any loop on your card.\n\n"
        )
        launcher.spawn(run, prompt + reports.request(model) + "\n")
        self._wait(run)

    def _wait(self, run: RunProcess) -> None:
        settings = self.desk.settings(self.role)
        while run.alive:
            self._woken.wait(0.5)
            self._woken.clear()
            run.listen()
            self.desk.disk = self.desk.project.working(self.desk.layout)
            if run.reader.hopeless():
                self._end(run, "hopeless", "")
            elif time.monotonic() > min(
                run.manifest.started_awake + settings.timeout, run.heard + settings.idle_timeout
            ):
                self._end(run, "timed-out", "it passed `timeout` or `idle_timeout`")
            elif stop := self._stop_signal():
                self._end(run, "stopped", stop)
        run.sweep()

    def _stop_signal(self) -> str | None:
        card, status = self.desk.files.card(self.role), self.desk.project_status()
        if card and (reason := self.desk.stop_now(card)):
            return f"STOP_NOW: {reason}"
        return None if status is ProjectStatus.ACTIVE else f"PROJECT_STATUS is {status}"

    def _end(self, run: RunProcess, ending: str, why: str) -> None:
        run.manifest.ending = ending, why
        run.terminate()
        deadline = time.monotonic() + KILL_AFTER
        while run.alive:
            self._woken.wait(0.1)
            run.listen()
            if time.monotonic() > deadline:
                run.kill()
        run.sweep()

    def _clear_away_the_dead(self, journal: Journal) -> None:
        """Runs whose command was killed before it could close them."""
        for run in RunProcess.unfinished(self.desk.project, self._woken.set):
            settings = self.desk.settings(run.manifest.role)
            if (
                run.manifest.kind in _ASKS
                and not run.alive
                and time.time() > run.manifest.started + settings.timeout * 2
            ):
                conclude(Admissions(self.desk, journal, run))
                run.unmark()
