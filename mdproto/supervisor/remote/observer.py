"""The world, with what other machines hold and what may not run here."""

from __future__ import annotations

from dataclasses import replace

from mdproto.git.remote import Unreachable
from mdproto.project import trailers
from mdproto.project.remote import trust
from mdproto.project.remote.connection import Purpose
from mdproto.project.remote.leases import Lease
from mdproto.project.submissions.outcomes import started_here
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import WORKABLE
from mdproto.supervisor.executor import words
from mdproto.supervisor.loop import now
from mdproto.supervisor.observer import Observer
from mdproto.supervisor.policy.world import RoleView, TaskView, World
from mdproto.supervisor.remote.checkout import RemoteCheckout
from mdproto.supervisor.remote.heartbeat import Heartbeat
from mdproto.supervisor.remote.leases import Rivals


def rivals_in(files: Snapshot, mode: str, elsewhere: dict[str, Lease]) -> Rivals:
    working = (key for key, lease in elsewhere.items() if lease.kind == "work" and key in files.board)
    return Rivals(mode, {key: files.board[key].files for key in working})


class RemoteObserver(Observer):
    checkout: RemoteCheckout

    def __init__(self, checkout: RemoteCheckout, heartbeat: Heartbeat) -> None:
        super().__init__(checkout)
        self._heartbeat = heartbeat
        self.unallowed: set[str] = set()

    def refs(self) -> tuple[frozenset[str], dict[str, str]]:
        refs = self.checkout.connection.refs
        never_pushed = (
            task for task in started_here(self.checkout.project) if trailers.RETIRED_BRANCHES + task not in refs
        )
        kept = "refs/heads/", trailers.RETIRED_BRANCHES
        tips = {
            ref: tip for ref, tip in refs.items() if ref.startswith(kept) and not ref.startswith(trailers.TASK_BRANCHES)
        }
        return self.checkout.connection.unlanded().union(never_pushed), tips

    def world(self) -> World:
        world, checkout = super().world(), self.checkout
        elsewhere = self._heartbeat.leases.elsewhere(now())
        rivals = rivals_in(checkout.files, world.limits.parallel, elsewhere)
        self.unallowed = set()
        tasks = {key: self._held(task, elsewhere, rivals) for key, task in world.tasks.items()}
        # Work elsewhere may yet free a task, or die. And a remote that is out of reach may come back.
        more_to_come = bool(elsewhere) or isinstance(checkout.connection.trouble, Unreachable)
        waits = more_to_come and world.status is ProjectStatus.ACTIVE
        working = any(lease.kind == "work" for lease in elsewhere.values())
        return replace(world, tasks=tasks, settling=world.settling or waits, work_elsewhere=working)

    def _held(self, task: TaskView, elsewhere: dict[str, Lease], rivals: Rivals) -> TaskView:
        held = task.held
        if task.id in elsewhere:
            held = f"is leased to {elsewhere[task.id].machine}"
        elif not held and task.state in WORKABLE:
            held = self._unallowed_test(task)
            if not (held or self._heartbeat.leases.is_ours(task.id)) and (rival := rivals.of(task.id, task.files)):
                held = f"cannot run beside {rival}, which is leased to {elsewhere[rival].machine}"
        return task if held == task.held else replace(task, held=held)

    def _unallowed_test(self, task: TaskView) -> str:
        accept = self.checkout.files.board[task.id].accept if task.id in self.checkout.files.board else None
        tests = [test for role in task.owners for test in trust.to_test(self.checkout.settings(role), accept)]
        if why := self.checkout.unallowed(tests):
            self.unallowed.add(f"{task.id} waits: {why}" if accept else why)
        return why

    def _role(self, name: str) -> RoleView:
        view = super()._role(name)
        why = view.has_runner and self.checkout.unallowed(trust.to_launch(self.checkout.settings(name), name))
        if refusal := self.checkout.connection.refusal(Purpose("claim", name)):
            why = words(refusal)
        return replace(view, problem=why) if why else view
