"""This machine's leases, and the thread that fetches and renews them while the loop is busy."""

from __future__ import annotations

import platform
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from mdproto.errors import Problem
from mdproto.git.remote import Denied, Raced, Rejected, TryAgain, Unreachable, Update
from mdproto.project.project import Project
from mdproto.project.remote.connection import FIRST_REFUSAL_WAIT, Connection, Purpose
from mdproto.project.remote.leases import LEASES, Lease, holder_id, read_leases, write_lease
from mdproto.protocol.states import HANDED_IN, SUBMITTED
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.policy.state import backoff
from mdproto.supervisor.remote.leases import Leases
from mdproto.supervisor.remote.work import TaskWork
from mdproto.supervisor.runs.holder import LeaseGone
from mdproto.supervisor.runs.process import now
from mdproto.wording import remote as words
from mdproto.wording import supervising

_SHORTEST_TIMEOUT = 5.0


def next_fetch(holder: str, after: float, interval: float) -> float:
    """Each holder has its own moment in the interval. Machines that fetched in step would all race for each task."""
    moment = interval * float.fromhex(f"0.{holder}")
    return after + interval - (after - moment) % interval


class Heartbeat:
    def __init__(self, connection: Connection, checkout: Checkout) -> None:
        self.connection, self.repo = connection, connection.project.repo
        self.machine = self.repo.config("mdproto.machine") or platform.node()
        self.leases = Leases(holder_id(connection.project))
        self._work: dict[Connection, TaskWork] = {}
        self._unwanted_since: dict[str, float] = {}
        self.wanted: frozenset[str] | None = None  # the others are given back. None: not known yet
        self.wake: Callable[[], None] = lambda: None
        self.configure(checkout)
        self._wake_up, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._fetch_and_renew, daemon=True)
        self._changing = threading.Lock()  # of `leases`
        self._last_news: object = None
        self._leave_work_out = False  # the last renewal may have failed for the size of the work that it carried
        self._values: dict[str, Lease] = {}
        self._unsent: dict[Lease, str] = {}  # equal leases in one push share a commit
        connection.on_change, connection.also = self._read_leases, self._releases

    def work_in(self, project: Project) -> TaskWork:
        there = self.connection.within(project)
        if there not in self._work:
            self._work = self._work | {there: TaskWork(there, self.leases.me, self.machine)}
        return self._work[there]

    def work_of(self, task: str) -> TaskWork:
        return self.work_in(self._checkout.of_task(task).project)

    def configure(self, checkout: Checkout) -> None:
        settings = checkout.settings()
        self._checkout = checkout
        for each in checkout.everywhere():
            copied = (pattern for role in checkout.files.roles.values() for pattern in each.settings(role).copy_files)
            work = self.work_in(each.project)
            work.private = tuple({*work.private, *copied})  # a pattern that is dropped may have left its files
        self._interval, self._seconds = settings.sync_interval, settings.lease
        # One call that hangs must leave time for the renewal behind it.
        self.connection.remote.timeout = max(settings.lease / 3, _SHORTEST_TIMEOUT)

    def _read_leases(self) -> None:
        refs, trouble = self.connection.refs, self.connection.trouble
        self._unsent = {}  # the remote may have them now, and a renewal has to be a new value
        values = {ref.removeprefix(LEASES): oid for ref, oid in refs.items() if ref.startswith(LEASES)}
        known = self._values | read_leases(self.repo, set(values.values()) - self._values.keys())
        self._values = {oid: known[oid] for oid in values.values()}
        with self._changing:
            leases = self.leases.saw({task: (oid, known[oid]) for task, oid in values.items()}, moment := now())
            self.leases = leases.out_of_sight() if trouble else leases
        for work in self._work.values():
            work.note_deliveries()
        branches = (
            {ref: oid for ref, oid in refs.items() if ref.startswith("refs/heads/")},
            [(each.refs, bool(each.trouble)) for each in self._work if each is not self.connection],
        )
        news = branches, self.leases.ours(), self.leases.elsewhere(moment), bool(trouble), set(self.connection.refusals)
        if news != self._last_news:
            self._last_news = news
            self.wake()

    def _swap(self, task: str, lease: Lease | None) -> Update:
        unsent = self._unsent
        if lease and lease not in unsent:
            unsent[lease] = write_lease(self.repo, lease)
        return Update(LEASES + task, self.connection.refs.get(LEASES + task), lease and unsent[lease])

    def to_take(self, tasks: Sequence[str], role: str, kind: str) -> list[Update]:
        self.require_free(tasks)
        self.wanted = None if self.wanted is None else self.wanted.union(tasks)
        return [self._swap(task, Lease(self.leases.me, self.machine, role, kind, self._seconds)) for task in tasks]

    def holds(self, task: str, role: str, kind: str) -> bool:
        leases = self.leases
        return leases.may_run(task, now()) and (lease := leases.seen[task].lease).role == role and lease.kind == kind

    def _require_ours(self, task: str) -> None:
        if not self.leases.is_ours(task):
            raise LeaseGone(words.LEASE_IS_GONE(task=task))

    def to_renew(self, task: str) -> Update:
        self._require_ours(task)
        return self._swap(task, self.leases.seen[task].lease._replace(seconds=self._seconds))

    def to_release(self, task: str) -> Update:
        self._require_ours(task)
        return self._swap(task, None)

    def to_clear(self, task: str) -> list[Update]:
        """Delete the task's lease, if it is ours or has expired. Its old holder can then push nothing more."""
        self.require_free([task])
        return [self._swap(task, None)] if LEASES + task in self.connection.refs else []

    def sweep(self, task: str) -> None:
        """Delete an expired lease from the remote."""
        with self.connection.locked(), suppress(Raced, Rejected, Denied):
            if task in self.leases.expired(now()):
                self.connection.push([self._swap(task, None)], Purpose("lease", task))

    def require_free(self, tasks: Sequence[str]) -> None:
        if taken := self.leases.elsewhere(now()).keys() & tasks:
            raise TryAgain(words.TAKEN(task=min(taken)))

    @contextmanager
    def timing(self, tasks: Sequence[str]) -> Iterator[None]:
        """Wrap a push that renews these leases. Their time counts from before it was sent."""
        sent, values = now(), [self.connection.refs.get(LEASES + task) for task in tasks]
        yield
        moved = (
            task for task, old in zip(tasks, values, strict=True) if self.connection.refs.get(LEASES + task) != old
        )
        with self._changing:
            self.leases = self.leases.renewed(filter(self.leases.is_ours, moved), sent)
        self._wake_up.set()

    def want(self, tasks: frozenset[str]) -> None:
        self.wanted, since = tasks, self._unwanted_since
        self._unwanted_since = {task: since.get(task, time.monotonic()) for task in self._unwanted()}
        if not tasks.issuperset(self.leases.ours()):
            self._wake_up.set()

    def _unwanted(self) -> list[str]:
        return [task for task in self.leases.ours() if self.wanted is not None and task not in self.wanted]

    def _releases(self) -> list[Update]:
        """Those that need nothing else pushed. A task that is still in progress leaves with its work, in a beat."""
        board = self._checkout.files.board
        done = (task for task in self._unwanted() if task not in board or board[task].state in HANDED_IN)
        return [self._swap(task, None) for task in done]

    def _release_in(self) -> float:
        """A lease on a submitted task waits a little for another push to take it along."""
        patience, board = min(self._interval, self._seconds / 4), self._checkout.files.board
        waits = (
            self._unwanted_since.get(task, 0) + patience - time.monotonic()
            if task in board and board[task].state is SUBMITTED
            else 0
            for task in self._unwanted()
        )
        return 0 if self._closing and self._unwanted() else min(waits, default=float("inf"))

    def beat(self) -> None:
        """Renew what is due and give back what is not wanted, in one push, with the work done since the last."""
        if not self.leases.ours() or min(self._release_in(), self.leases.renew_in(now())) > 0:
            return
        unwanted, ours = self._unwanted(), self.leases.ours()
        with self.timing(ours):
            swaps = [self._swap(task, None) if task in unwanted else self.to_renew(task) for task in ours]
            worked = [t for t in ours if self.leases.seen[t].lease.kind == "work" and t in self.connection.unlanded()]
            if self._leave_work_out:
                worked, self._leave_work_out = [task for task in worked if task in unwanted], False
            try:
                if work := [update for task in worked for update in self.work_of(task).updates(task)]:
                    self.connection.push([*swaps, *work], Purpose("work in progress", sends=1))
                    return
            except Raced:
                raise
            except Unreachable:
                self._leave_work_out = not unwanted
                raise
            except (Problem, OSError):
                pass  # a file that the server will not take must not cost the lease
            self.connection.push(swaps, Purpose("lease", sends=1))

    def start(self) -> None:
        self._thread.start()

    def _fetch_and_renew(self) -> None:
        failures, fetch_at = 0, 0.0
        while not self._closing:
            self._wake_up.clear()
            try:
                with self.connection.locked():
                    if self.connection.trouble or time.monotonic() >= fetch_at:
                        fetch_at = next_fetch(self.leases.me, time.monotonic(), self._interval)
                        self.connection.fetch()
                    self.beat()
                failures = 0
                self._wake_up.wait(
                    max(0, min(fetch_at - time.monotonic(), self._release_in(), self.leases.renew_in(now())))
                )
            except (Problem, OSError) as trouble:
                failures, fetch_at = failures + 1, 0
                time.sleep(self._retry_in(trouble, failures))

    def _retry_in(self, trouble: Exception, failures: int) -> float:
        if isinstance(trouble, Denied) and self.connection.trouble:
            return backoff(FIRST_REFUSAL_WAIT, failures)
        if isinstance(trouble, Rejected | Denied):
            return self._interval  # the connection holds that push back; fetching goes on, for the stop signals
        return min(backoff(0.25, failures), self._interval, self._seconds / 4)

    def close(self) -> None:
        """Give back what is not wanted, if the remote answers soon. The other leases expire."""
        self._closing, connection = True, self.connection
        self._wake_up.set()
        deadline = time.monotonic() + _SHORTEST_TIMEOUT
        connection.urgent = lambda: time.monotonic() > deadline
        with suppress(Problem, OSError), connection.pushing(Purpose("lease", fetch_first=False)):
            if self._unwanted():
                connection.attempt(self.beat)
        connection.urgent = lambda: True
        with suppress(TryAgain), connection.locked():  # so that no git of the thread's outlives us
            connection.trouble = Unreachable(supervising.STOPPED())
