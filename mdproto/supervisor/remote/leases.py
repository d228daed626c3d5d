"""Who holds which task, and until when. Pure: each machine reads its own clock alone, and no time is ever sent."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mdproto.project.remote.leases import Lease
from mdproto.protocol.run_kinds import KINDS
from mdproto.protocol.stacks import task_of
from mdproto.protocol.states import IN_PROGRESS
from mdproto.supervisor.policy.availability import role_wait
from mdproto.supervisor.policy.state import PolicyState
from mdproto.supervisor.policy.stopping import KILL_AFTER
from mdproto.supervisor.policy.world import Now

_BEATS_PER_LEASE = 4


class SeenLease(NamedTuple):
    value: str
    lease: Lease
    since: float | None  # on the awake clock; None while the remote cannot be seen


@dataclass(frozen=True)
class Leases:
    me: str
    seen: dict[str, SeenLease] = field(default_factory=dict)
    sent: dict[str, Now] = field(default_factory=dict)  # when each of ours was last pushed, read before the push

    def saw(self, found: Mapping[str, tuple[str, Lease]], now: Now) -> Leases:
        """`now` is read after the fetch, so it is later than the holder's reading for the same value."""
        seen = {}
        for task, (value, lease) in found.items():
            old = self.seen.get(task)
            watched = old and old.value == value and old.since is not None
            seen[task] = old if old and watched else SeenLease(value, lease, now.awake)
        return replace(self, seen=seen, sent={task: at for task, at in self.sent.items() if task in seen})

    def out_of_sight(self) -> Leases:
        """Stop the clocks of others' leases. If the server is down, no holder can renew until it is back."""
        return replace(self, seen={task: found._replace(since=None) for task, found in self.seen.items()})

    def renewed(self, tasks: Iterable[str], sent: Now) -> Leases:
        later = (task for task in tasks if task not in self.sent or self.sent[task].awake < sent.awake)
        return replace(self, sent=self.sent | dict.fromkeys(later, sent))

    def is_ours(self, task: str) -> bool:
        return task in self.seen and self.seen[task].lease.holder == self.me

    def ours(self) -> list[str]:
        return list(filter(self.is_ours, self.seen))

    def _age(self, task: str, now: Now) -> float:
        # The awake clock stands still while this machine sleeps, and the others' clocks do not.
        sent = self.sent.get(task)
        return max(now.awake - sent.awake, now.wall - sent.wall) if sent else float("inf")

    def may_run(self, task: str, now: Now) -> bool:
        """Whether the task's run may go on. It is stopped in time to be dead before the lease expires."""
        if not self.is_ours(task):
            return False
        seconds = self.seen[task].lease.seconds
        return self._age(task, now) < seconds - max(seconds / 4, min(KILL_AFTER + 1, seconds / 2))

    def renew_in(self, now: Now) -> float:
        waits = (self.seen[task].lease.seconds / _BEATS_PER_LEASE - self._age(task, now) for task in self.ours())
        return min(waits, default=float("inf"))

    def elsewhere(self, now: Now) -> dict[str, Lease]:
        """Other machines' leases that have not expired."""
        return {
            task: lease
            for task, (_, lease, since) in self.seen.items()
            if lease.holder != self.me and (since is None or now.awake - since < lease.seconds)
        }

    def expired(self, now: Now) -> list[str]:
        return sorted(self.seen.keys() - self.elsewhere(now).keys() - set(self.ours()))


def worth_keeping(state: PolicyState, now: Now, unblockable: Collection[str] = ()) -> frozenset[str]:
    """A task stays on one machine between its runs, with its worktree and its counters, while it can go on there.

    `unblockable`: tasks whose block the remote has refused. Another machine's login may be allowed to push it.
    """
    kept = {task for run in state.live.values() for task in run.tasks}
    if state.shutdown is None:  # another machine would start the queue's search again
        queued = (trial for trial in state.memory.trials if KINDS[trial.kind].tests_landing)
        kept.update(task_of(change) for trial in queued for change in trial.changes)
        # The forge may still be at work on a merge whose answer was lost.
        kept.update(task for task, each in state.landing.items() if each.retry_at > now.awake and not each.needs_pm)
    for task in state.world.tasks.values():
        if task.state is IN_PROGRESS and state.options.includes(task.id):
            counters = state.memory.of(task)
            staying = state.shutdown is None and task.id not in unblockable
            can_go_on = not task.held and any(not role_wait(state, role, now) for role in task.owners)
            if counters.offer or (staying and (counters.block or can_go_on)):
                kept.add(task.id)
    return frozenset(kept)
