"""The supervisor's loop, with a remote."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mdproto.errors import Busy, Problem
from mdproto.git.remote import Denied, TryAgain
from mdproto.project import trailers
from mdproto.project.remote.connection import Purpose
from mdproto.project.submissions.outcomes import started_here
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import IN_PROGRESS, SUBMITTED, WORKABLE
from mdproto.supervisor.executor import words
from mdproto.supervisor.loop import Supervisor, now
from mdproto.supervisor.policy import actions, events, stopping
from mdproto.supervisor.policy.state import PolicyState
from mdproto.supervisor.policy.world import Options
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.remote.checkout import RemoteCheckout, RemoteSaves
from mdproto.supervisor.remote.executor import RemoteExecutor
from mdproto.supervisor.remote.heartbeat import Heartbeat
from mdproto.supervisor.remote.leases import worth_keeping
from mdproto.supervisor.remote.observer import RemoteObserver

_ATTEMPTS = 3  # then the loop sees to its runs, and plans again
_UNATTENDED = ("work in progress", "lease", "kept work")  # pushes whose refusal holds no task up, and so shows nowhere
_LAST_WORDS = 5.0  # how long a supervisor that was told to stop goes on trying the network


class RemoteSupervisor(Supervisor):
    checkout: RemoteCheckout
    _executor: RemoteExecutor
    _observer: RemoteObserver

    def __init__(
        self,
        checkout: RemoteCheckout,
        heartbeat: Heartbeat,
        journal: Journal,
        options: Options,
        *,
        poll: float | None = None,
    ) -> None:
        super().__init__(checkout, journal, options, poll=poll)
        self.heartbeat, self.connection = heartbeat, heartbeat.connection
        self._observer = RemoteObserver(checkout, heartbeat)
        self._saves = RemoteSaves(checkout, journal)
        self._executor = RemoteExecutor(checkout, journal, self.wake, heartbeat)
        self._worked: set[str] = set()
        self._in_order_at = time.monotonic()
        self._said: set[str] = set()
        self._pushed: tuple[str | None, object] = None, None
        self._signals = self._signals_of(checkout.disk)
        self._stopped_at: float | None = None
        self._was_cut_off = self._put_off = False
        self._tidied: object = None
        self._thread = threading.current_thread()
        heartbeat.wake, self.connection.urgent, self.connection.attempts = self.wake, self._is_urgent, _ATTEMPTS

    def run(self) -> int:
        self._thread = threading.current_thread()
        self.heartbeat.start()
        try:
            return super().run()
        finally:
            self.heartbeat.close()

    def _is_urgent(self) -> bool:
        """Asked while the network is being waited for. A stop signal or a deadline comes first."""
        if threading.current_thread() is not self._thread:
            return False
        if self._stop_with is not None:
            self._stopped_at = self._stopped_at or time.monotonic()
            if self.state.shutdown is None or time.monotonic() > self._stopped_at + _LAST_WORDS:
                return True
        state, running = self.state, [tracked.run for tracked in list(self._executor.runs.values())]
        live = [state.live[run.manifest.id] for run in running if run.manifest.id in state.live and run.alive]
        if not live:
            return False
        tick = self._tick()
        due = (action for run in live for action in stopping.watch(state, run, tick, now())[1])
        if any(isinstance(action, actions.Terminate | actions.Kill) for action in due):
            return True
        try:
            return self._signals_of(self.project.working(self.checkout.layout)) != self._signals
        except Problem:
            return False

    def _signals_of(self, disk: Snapshot) -> object:
        """On disk, and on the remote as last fetched."""
        if (tip := self.connection.tip) != self._pushed[0]:
            files = (
                self.checkout.files if tip == self.checkout.head else self.project.committed(tip, self.checkout.layout)
            )
            self._pushed = tip, _signals(files)
        return _signals(disk), self._pushed[1]

    def _tick(self) -> events.Tick:
        leases, moment = self.heartbeat.leases, now()
        runs = self.state.live.values()
        # A review of several tasks goes on while it has any of them.
        unleased = [run.id for run in runs if run.tasks and not any(leases.may_run(t, moment) for t in run.tasks)]
        unleased += [
            run.id for run in runs if run.traits.writes_code and self.checkout.has_moved_on(run.tasks[0], run.role)
        ]
        return replace(super()._tick(), unleased=tuple(unleased))

    def _attempt(self, name: str, action: Callable[[], None]) -> None:
        def quietly() -> None:
            try:
                action()
            except Problem as problem:
                if not (isinstance(problem, TryAgain) or self.connection.trouble):
                    raise
                self._put_off = not self.connection.trouble
                self._look_soon(0.05)  # the next look sees the new board, or holds everything

        super()._attempt(name, quietly)

    def _read_checkout(self) -> None:
        self._put_off = False
        try:
            self.checkout.catch_up()
        finally:
            super()._read_checkout()
            self._signals = self._signals_of(self.checkout.disk)
        self.heartbeat.configure(self.checkout)

    def _look(self) -> None:
        super()._look()
        refused = {words(refusal.problem) for key, refusal in self.connection.refusals.items() if key[0] in _UNATTENDED}
        for message in sorted((self._observer.unallowed | refused) - self._said):
            self.journal.say("push-refused" if message in refused else "not-allowed", message, needs_pm=True)
        self._said = self._observer.unallowed | refused
        if self._was_cut_off and not self.connection.trouble:
            self.journal.say("reconnected", f"{self.connection.name} answers again")
        self._was_cut_off = bool(self.connection.trouble)

    def _decide(self) -> int | None:
        self._executor.begin_turn()
        self._worked.update(task for run in self.state.live.values() if run.traits.writes_code for task in run.tasks)
        if not self.checkout.hold:
            self._attempt("tidy", self._tidy)
        code = super()._decide()
        if self._put_off and code is not None and not self._is_urgent():
            code, self._next_wake = None, None  # a run's last changes are still to be pushed
        leaving = replace(self.state, shutdown=code) if code is not None else self.state
        self.heartbeat.want(self._to_keep(leaving))
        return code if code is None or self.state.shutdown is not None else self._exit_code(code)

    def _to_keep(self, state: PolicyState) -> frozenset[str]:
        """A checkout that has needed a person for a whole lease lets the others have what it is not running."""
        moment = now()
        if not self.checkout.cannot_sync:
            self._in_order_at = moment.awake
        if moment.awake - self._in_order_at < self.checkout.settings().lease:
            return worth_keeping(state, moment, set(filter(self._cannot_block, state.deferred)))
        return frozenset(task for run in state.live.values() if not run.exited for task in run.tasks)

    def _cannot_block(self, task: str) -> bool:
        return bool(self.connection.refusal(Purpose("block", task)))

    def _exit_code(self, code: int) -> int | None:
        """Idle on an old board is not idle."""
        connection, seen = self.connection, (self.checkout.head, self.connection.unlanded())
        if not self.checkout.hold:
            self._attempt("fetch", self._fetch)
            self._attempt("world", self._look)
            if (connection.tip, connection.unlanded()) != seen or self.state.world.settling:
                self._look_soon(0)
                self.heartbeat.want(self._to_keep(self.state))
                return None
        refused = any(refusal.until > time.monotonic() for refusal in connection.refusals.values())
        return (
            Busy.exit_code if refused or self.checkout.cannot_sync or isinstance(connection.trouble, Denied) else code
        )

    def _fetch(self) -> None:
        with self.connection.locked():
            self.connection.fetch()

    def _tidy(self) -> None:
        """Put away what is left here of tasks that went on elsewhere."""
        connection, leases, state = self.connection, self.heartbeat.leases, self.state
        busy = {task for run in state.live.values() for task in run.tasks}
        for key in (state.memory.counters.keys() & state.world.tasks.keys()) - busy:
            workable, counters = state.world.tasks[key].state in WORKABLE, state.memory.counters[key]
            # To forget a block that was refused would run the task again at once.
            block = counters.block and (key in leases.seen or not self._cannot_block(key))
            if workable and (counters.offer or block) and not leases.is_ours(key):
                self._feed(events.Superseded(key))
        for key in sorted(self._worked - busy - set(leases.ours())):
            with connection.locked():
                self._executor.say_kept(key, self.heartbeat.work.keep(key))
            self._worked.discard(key)
        for key in leases.expired(now()):
            # One on a task in progress stays: if nobody else takes the task, its holder may yet come back and go on.
            task = state.world.tasks.get(key)
            if not task or task.state is not (IN_PROGRESS if leases.seen[key].lease.kind == "work" else SUBMITTED):
                self.heartbeat.sweep(key)
        if (connection.unlanded(), busy) != self._tidied:
            for key in sorted(started_here(self.project) - connection.unlanded() - busy):
                self._put_away(key)
            self._tidied = connection.unlanded(), busy

    def _put_away(self, key: str) -> None:
        connection = self.connection
        with connection.locked():
            if trailers.RETIRED_BRANCHES + key in connection.refs:
                self._executor.retire(key)
            elif updates := self.heartbeat.work.updates(key):  # it was started before there was a remote
                connection.push(updates, Purpose("work in progress", key))

    def _activity_now(self) -> dict[str, Any]:
        connection = self.connection
        remote = {
            "name": connection.name,
            "machine": self.heartbeat.machine,
            "reachable": not connection.trouble,
        }
        return super()._activity_now() | {
            "remote": remote | {"pushes": connection.pushes, "retries": connection.retries}
        }


def _signals(files: Snapshot) -> object:
    return files.project_status, [card.stop_now for card in files.cards]
