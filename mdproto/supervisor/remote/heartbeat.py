"""This machine's part in the fleet: its leases, and the thread that fetches and renews while the loop is busy."""

from __future__ import annotations

import platform
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from mdproto.errors import Busy, Problem
from mdproto.git.remote import Denied, Raced, Rejected, Unreachable, Update
from mdproto.project.remote.connection import FIRST_REFUSAL_WAIT, Errand, Later, Link
from mdproto.project.remote.leases import LEASES, Lease, holder_id, read_leases, write_lease
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.loop import now
from mdproto.supervisor.policy.state import backoff
from mdproto.supervisor.remote.branches import Work
from mdproto.supervisor.remote.leases import Leases

_SHORTEST_TIMEOUT = 5.0


class LeaseGone(Busy):
    """The task is no longer this machine's."""


class Member:
    def __init__(self, link: Link, checkout: Checkout) -> None:
        self.link, self.repo = link, link.project.repo
        self.machine = self.repo.config("mdproto.machine") or platform.node()
        self.leases = Leases(holder_id(link.project))
        self.work = Work(link, self.leases.me, self.machine)
        self.wanted: frozenset[str] | None = None  # the others are given back. None: not known yet
        self.wake: Callable[[], None] = lambda: None
        self.configure(checkout)
        self._nudge, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._keep_in_step, daemon=True)
        self._changing = threading.Lock()  # of `leases`
        self._noticed: object = None
        self._travel_light = False  # the last renewal may have failed for the size of the work that it carried
        self._values: dict[str, Lease] = {}
        link.on_change = self._notice

    def configure(self, checkout: Checkout) -> None:
        settings = checkout.settings()
        # A pattern that is dropped may have left its files in a worktree.
        copied = (pattern for role in checkout.files.roles.values() for pattern in checkout.settings(role).copy_files)
        self.work.private = tuple({*self.work.private, *copied})
        self._interval, self._seconds = settings.sync_interval, settings.lease
        # One call that hangs must leave time for the renewal behind it.
        self.link.remote.timeout = max(settings.lease / 3, _SHORTEST_TIMEOUT)

    def _notice(self) -> None:
        refs, trouble = self.link.refs, self.link.trouble
        values = {ref.removeprefix(LEASES): oid for ref, oid in refs.items() if ref.startswith(LEASES)}
        known = self._values | read_leases(self.repo, set(values.values()) - self._values.keys())
        self._values = {oid: known[oid] for oid in values.values()}
        with self._changing:
            leases = self.leases.saw({task: (oid, known[oid]) for task, oid in values.items()}, moment := now())
            self.leases = leases.blind() if trouble else leases
        self.work.note_deliveries()
        branches = {ref: oid for ref, oid in refs.items() if ref.startswith("refs/heads/")}
        news = branches, self.leases.ours(), self.leases.elsewhere(moment), bool(trouble), set(self.link.refusals)
        if news != self._noticed:
            self._noticed = news
            self.wake()

    def _swap(self, task: str, lease: Lease | None) -> Update:
        return Update(LEASES + task, self.link.refs.get(LEASES + task), lease and write_lease(self.repo, lease))

    def taking(self, tasks: Sequence[str], role: str, kind: str) -> list[Update]:
        self.require_free(tasks)
        self.wanted = None if self.wanted is None else self.wanted.union(tasks)
        return [self._swap(task, Lease(self.leases.me, self.machine, role, kind, self._seconds)) for task in tasks]

    def holds(self, task: str, role: str, kind: str) -> bool:
        leases = self.leases
        return leases.may_run(task, now()) and (lease := leases.seen[task].lease).role == role and lease.kind == kind

    def renewing(self, task: str) -> Update:
        if not self.leases.is_ours(task):
            raise LeaseGone(f"the lease on {task} has gone to another machine")
        return self._swap(task, self.leases.seen[task].lease._replace(seconds=self._seconds))

    def clearing(self, task: str) -> list[Update]:
        """For a write that needs no lease of its own. Its holder can then do nothing more with one that ran out."""
        self.require_free([task])
        return [self._swap(task, None)] if LEASES + task in self.link.refs else []

    def sweep(self, task: str) -> None:
        with self.link.line(), suppress(Raced, Rejected, Denied):
            if task in self.leases.run_out(now()):
                self.link.push([self._swap(task, None)], Errand("lease", task))

    def require_free(self, tasks: Sequence[str]) -> None:
        if taken := self.leases.elsewhere(now()).keys() & tasks:
            raise Later(f"{min(taken)} was taken by another machine")

    @contextmanager
    def timing(self, tasks: Sequence[str]) -> Iterator[None]:
        """Around a push that renews these leases. They count from before it was sent."""
        sent, values = now(), [self.link.refs.get(LEASES + task) for task in tasks]
        yield
        moved = (task for task, old in zip(tasks, values, strict=True) if self.link.refs.get(LEASES + task) != old)
        with self._changing:
            self.leases = self.leases.renewed(filter(self.leases.is_ours, moved), sent)
        self._nudge.set()

    def want(self, tasks: frozenset[str]) -> None:
        self.wanted = tasks
        if not tasks.issuperset(self.leases.ours()):
            self._nudge.set()

    def _spare(self) -> list[str]:
        return [task for task in self.leases.ours() if self.wanted is not None and task not in self.wanted]

    def beat(self) -> None:
        """Renew what is due and give back what is not wanted, in one push, with the work done since the last."""
        if not self._spare() and self.leases.renew_in(now()) > 0:
            return
        spare, ours = self._spare(), self.leases.ours()
        with self.timing(ours):
            swaps = [self._swap(task, None) if task in spare else self.renewing(task) for task in ours]
            worked = [t for t in ours if self.leases.seen[t].lease.kind == "work" and t in self.link.unlanded()]
            if self._travel_light:
                worked, self._travel_light = [task for task in worked if task in spare], False
            try:
                if work := [update for task in worked for update in self.work.updates(task)]:
                    self.link.push([*swaps, *work], Errand("work in progress", sends=1))
                    return
            except Raced:
                raise
            except Unreachable:
                self._travel_light = not spare
                raise
            except (Problem, OSError):
                pass  # a file that the server will not take must not cost the lease
            self.link.push(swaps, Errand("lease", sends=1))

    def start(self) -> None:
        self._thread.start()

    def _keep_in_step(self) -> None:
        failures, fetch_at = 0, 0.0
        while not self._closing:
            self._nudge.clear()
            try:
                with self.link.line():
                    if self.link.trouble or time.monotonic() >= fetch_at:
                        fetch_at = time.monotonic() + self._interval
                        self.link.fetch()
                    self.beat()
                failures = 0
                self._nudge.wait(max(0, min(fetch_at - time.monotonic(), self.leases.renew_in(now()))))
            except (Problem, OSError) as trouble:
                failures, fetch_at = failures + 1, 0
                time.sleep(self._rest(trouble, failures))

    def _rest(self, trouble: Exception, failures: int) -> float:
        if isinstance(trouble, Denied) and self.link.trouble:
            return backoff(FIRST_REFUSAL_WAIT, failures)
        if isinstance(trouble, Rejected | Denied):
            return self._interval  # the link holds that push back; fetching goes on, for the stop signals
        return min(backoff(0.25, failures), self._interval, self._seconds / 4)

    def close(self) -> None:
        """Give back what is not wanted, if the remote answers soon. The rest runs out."""
        self._closing, link = True, self.link
        self._nudge.set()
        deadline = time.monotonic() + _SHORTEST_TIMEOUT
        link.urgent = lambda: time.monotonic() > deadline
        with suppress(Problem, OSError), link.doing(Errand("lease", fetch_first=False)):
            if self._spare():
                link.attempt(self.beat)
        link.urgent = lambda: True
        with suppress(Later), link.line():  # so that no git of the thread's outlives us
            link.trouble = Unreachable("the supervisor has stopped")
