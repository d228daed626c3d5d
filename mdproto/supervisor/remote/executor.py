"""Starting, blocking and landing, where each counts only once the remote has accepted it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from mdproto.errors import Busy, Problem
from mdproto.git.remote import Denied, TryAgain, Update
from mdproto.project import trailers
from mdproto.project.remote import trust
from mdproto.project.remote.branches import retirement
from mdproto.project.remote.connection import Purpose
from mdproto.project.submissions.submission import Submission
from mdproto.project.write.writer import Writer
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import IN_PROGRESS
from mdproto.protocol.task import Task
from mdproto.supervisor.executor import Executor
from mdproto.supervisor.landing import direct
from mdproto.supervisor.landing.removed_tasks import as_planned
from mdproto.supervisor.loop import now
from mdproto.supervisor.policy import actions, events
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.remote.board_edits import LeasedEdits
from mdproto.supervisor.remote.checkout import RemoteCheckout
from mdproto.supervisor.remote.heartbeat import Heartbeat
from mdproto.supervisor.remote.observer import rivals_in
from mdproto.supervisor.remote.revive import revive
from mdproto.supervisor.runs.board_edits import BoardEdits
from mdproto.supervisor.runs.launcher import Launcher
from mdproto.supervisor.runs.process import RunProcess


def _grounds(files: Snapshot, start: actions.Start) -> object:
    card, tasks = files.card(start.role), map(files.board.get, start.tasks)
    return files.project_status, card and card.stop_now, [task and task.text for task in tasks]


class GuardedLauncher(Launcher):
    """The last check, since a pull may have changed a command after the run was planned."""

    checkout: RemoteCheckout

    def spawn(self, run: RunProcess, prompt: str | None = None) -> None:
        manifest, settings = run.manifest, self.checkout.settings(run.manifest.role)
        commands = trust.to_prepare(settings)
        if manifest.traits.is_agent:
            commands += trust.to_launch(settings, manifest.role)
        elif manifest.tasks:
            task = self.checkout.files.board.get(manifest.tasks[0])
            commands += trust.to_test(settings, task.accept if task else None)
        else:
            commands += trust.to_verify(settings)
        if why := self.checkout.unallowed(commands):
            raise Busy(why) if manifest.tasks else Problem(why)
        super().spawn(run, prompt)


class RemoteExecutor(Executor):
    checkout: RemoteCheckout

    def __init__(
        self, checkout: RemoteCheckout, journal: Journal, wake: Callable[[], None], heartbeat: Heartbeat
    ) -> None:
        super().__init__(checkout, journal, wake)
        self.launcher = GuardedLauncher(checkout, wake)
        self.heartbeat, self.connection = heartbeat, heartbeat.connection
        self.begin_turn()

    def begin_turn(self) -> None:
        self._planned_on = self.checkout.files  # each start reads the checkout again, and may find the board changed
        self._overtaken = False  # the rest of this turn's plan is dropped, and made again

    def _edits(self, run: RunProcess) -> BoardEdits:
        return LeasedEdits(self.checkout, self.journal, run, self.heartbeat)

    def execute(self, action: actions.Action) -> Iterator[events.Event]:
        writes = isinstance(
            action, actions.Block | actions.Land | actions.Retire | actions.WriteOutcomes | actions.Start
        )
        if not (writes and self._overtaken and getattr(action, "kind", "") != "verify"):
            yield from super().execute(action)

    def _put_off(self, task: str, obstacle: Exception) -> Iterator[events.Event]:
        if isinstance(obstacle, TryAgain) or self.connection.trouble:
            self._overtaken = True
        else:
            yield from super()._put_off(task, obstacle)

    def _as_planned(self, writer: Writer, key: str) -> Task:
        self.heartbeat.require_free([key])
        if not (task := as_planned(self.checkout, writer.before, key)):
            raise TryAgain(f"{key} has changed")
        return task

    def _prepare(self, start: actions.Start) -> RunProcess:
        if start.traits.tests_submission and not self.heartbeat.leases.is_ours(start.tasks[0]):
            raise Problem("its lease has gone to another machine")
        try:
            return super()._prepare(start)
        except Denied as denied:
            raise Busy(denied.message, denied.fix) from None  # no fault of the task's

    def _reserve(self, start: actions.Start) -> None:
        heartbeat, connection, tasks = self.heartbeat, self.connection, start.tasks
        if not tasks:
            return
        kind = "review" if start.traits.gives_verdicts else "work"

        def other_refs() -> list[Update]:
            updates = heartbeat.to_take(tasks, start.role, kind)
            if kind == "work" and tasks[0] not in connection.unlanded():
                first = connection.refs.get(self.checkout.land_on(start.role)) or connection.tip
                here = self.checkout.repo.commit_of(trailers.TASK_BRANCHES + tasks[0])
                updates.append(Update(trailers.TASK_BRANCHES + tasks[0], None, here or first))
            return updates

        def reserve(writer: Writer) -> bool:
            """Whether a lease was taken with no commit, so that nothing shows that the board was the latest."""
            states = [self._as_planned(writer, task).state for task in tasks]
            self._require_still_wanted(writer, start)
            claims = start.traits.writes_code and states[0] is not IN_PROGRESS
            if not claims and all(heartbeat.holds(task, start.role, kind) for task in tasks):
                return False
            with heartbeat.timing(tasks):
                if claims:
                    self._claim(writer, start)
                else:
                    connection.push(other_refs(), connection.purpose)
            return not claims

        with connection.pushing(Purpose("claim", start.role, other_refs)):
            if self.checkout.write(reserve):
                with connection.locked():
                    connection.fetch()
                self.checkout.write(lambda writer: [self._as_planned(writer, task) for task in tasks])
        self.checkout.look()
        if start.traits.writes_code:
            self.checkout.follow_landings()
            with connection.locked():
                self.say_kept(tasks[0], heartbeat.work.take_up(tasks[0], self._make_way))

    def _require_still_wanted(self, writer: Writer, start: actions.Start) -> None:
        """The policy decided on an older board."""
        files = writer.before
        if _grounds(files, start) != _grounds(self._planned_on, start):
            raise TryAgain("the task or a stop signal has changed")
        if start.traits.writes_code and not self.heartbeat.leases.is_ours(task := start.tasks[0]):
            rivals = rivals_in(files, self.checkout.settings().parallel, self.heartbeat.leases.elsewhere(now()))
            if rival := rivals.of(task, files.board[task].files):
                raise TryAgain(f"{rival} has started elsewhere")

    def say_kept(self, task: str, ref: str | None) -> None:
        if ref:
            with suppress(Problem):
                if ref not in self.connection.refs:
                    self.connection.push([Update(ref, None, self.checkout.repo.commit_of(ref))], Purpose("kept work"))
            message = f"{task} went on elsewhere. The work done on {self.heartbeat.machine} is kept at {ref}"
            self.journal.say("kept", message, task=task, ref=ref)

    def _block(self, block: actions.Block) -> None:
        def other_refs() -> list[Update]:
            ours = self.heartbeat.leases.is_ours(block.task)
            return self.heartbeat.to_clear(block.task) + (self.heartbeat.work.updates(block.task) if ours else [])

        self.heartbeat.require_free([block.task])
        with self.connection.pushing(Purpose("block", block.task, other_refs)):
            super()._block(block)

    def _finishing(self, key: str) -> list[Update]:
        if key not in self.connection.unlanded() and trailers.RETIRED_BRANCHES + key in self.connection.refs:
            raise TryAgain(f"{key} was landed by another machine")
        return retirement(self.connection, key) + self.heartbeat.to_clear(key)

    def _abandon(self, key: str) -> None:
        def abandon(writer: Writer) -> None:
            self._as_planned(writer, key)
            if updates := self._finishing(key):
                self.connection.push(updates, self.connection.purpose)

        with self.connection.pushing(Purpose("landing", key)):
            self.checkout.write(abandon)
        super()._abandon(key)

    def _write_outcomes(self, tasks: tuple[str, ...]) -> None:
        with self.connection.pushing(Purpose("landing", tasks[0])):
            super()._write_outcomes(tasks)

    def _keep_branch(self, work: Submission) -> None:
        revive(self.connection, self.checkout.files, work)

    def _put_on(self, key: str, work: Submission | None) -> str | None:
        def land(writer: Writer) -> str | None:
            task, updates = self._as_planned(writer, key), self._finishing(key)
            tip = self.connection.refs.get(target)
            commit, is_new = (
                direct.commit_for(writer.project, writer.before, task, work, tip) if work else (None, False)
            )
            if commit and is_new and target == writer.ref:
                with self.connection.pushing(self.connection.purpose._replace(other_refs=lambda: updates)):
                    writer.advance(commit, f"land {key}")
            elif updates := [Update(target, tip, commit)] * is_new + updates:
                self.connection.push(updates, self.connection.purpose)
            return commit

        target = work.target if work else self.checkout.branch
        with self.connection.pushing(Purpose("landing", key)):
            if target != self.checkout.branch:
                with self.connection.locked():
                    self.connection.fetch()  # this push does not move the board, so it would not notice a newer one
            return self.checkout.write(land)

    def retire(self, key: str) -> None:
        with self.connection.locked():
            if self.checkout.repo.commit_of(trailers.TASK_BRANCHES + key):
                super().retire(key)
                self.heartbeat.work.forget(key)
