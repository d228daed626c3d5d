"""Joining a remote, or asking what would start there."""

from __future__ import annotations

from contextlib import suppress

from mdproto.errors import Problem
from mdproto.git.remote import Denied
from mdproto.project import board_branch
from mdproto.project.project import Project
from mdproto.project.remote import trust
from mdproto.project.remote.connection import Connection, connect
from mdproto.project.setting_values import BadSetting
from mdproto.project.write.writer import write
from mdproto.supervisor import startup
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.policy.planner import Schedule
from mdproto.supervisor.policy.world import Options
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.remote.checkout import RemoteCheckout
from mdproto.supervisor.remote.heartbeat import Heartbeat
from mdproto.supervisor.remote.loop import RemoteSupervisor
from mdproto.supervisor.remote.observer import RemoteObserver


def preview(project: Project, name: str) -> Checkout:
    """A bad setting that was pulled earlier may have been mended on the remote since."""
    _require_whole_history(project, name)
    with suppress(BadSetting):
        return startup.preview(project)
    with suppress(Problem):
        connect(project, name)
        write(project, lambda writer: None)
    project.remote = None
    return startup.preview(project)


def _require_whole_history(project: Project, name: str) -> None:
    """Good work would seem to share no history with the branch, and be blocked for every machine."""
    if project.repo.text("rev-parse", "--is-shallow-repository") == "true":
        raise Problem("this clone is shallow, so it cannot check or land work", f"Run `git fetch --unshallow {name}`.")


def supervisor(
    local: Checkout, name: str, journal: Journal, options: Options, *, trusting: bool, poll: float | None
) -> RemoteSupervisor:
    project = local.project
    connection = connect(project, name)
    if not trust.has_list(project):
        # The first time, the operator has chosen to run this checkout as it stands.
        with project.locked(on_any_branch=True):
            trust.record(project, allowed=trust.named_in(local.files))
    heartbeat = Heartbeat(connection, local)
    try:
        connection.fetch()
    except Problem as trouble:
        # A service that starts before the network does should wait for it.
        if isinstance(trouble, Denied) or options.until_idle:
            raise
    else:
        with suppress(Problem):
            heartbeat.beat()  # for the runs that are about to be adopted
    checkout = RemoteCheckout(connection, trusting=trusting)
    with suppress(Problem):
        checkout.catch_up()
    checkout.look()
    with suppress(Problem):
        checkout.catch_up()  # what was pulled may name another `land_on`
    if not checkout.hold:
        startup.require_a_runner(checkout, options)
    if connection.tip:  # or else the remote may have its board on another branch
        board_branch.record(project.repo, checkout.branch)
    return RemoteSupervisor(checkout, heartbeat, journal, options, poll=poll)


def dry_run(project: Project, name: str, branch: str, options: Options, *, trusting: bool) -> Schedule:
    """It fetches, and changes nothing else."""
    _require_whole_history(project, name)
    connection = Connection(project, name, branch)
    checkout = RemoteCheckout(connection, trusting=trusting or not trust.has_list(project), dry=True)
    heartbeat = Heartbeat(connection, checkout)
    connection.fetch()
    if (
        connection.tip
        and checkout.head
        and connection.tip != checkout.head
        and project.repo.is_ancestor(checkout.head, connection.tip)
    ):
        checkout.pretend_at(connection.tip)
    return startup.dry_run(checkout, options, RemoteObserver(checkout, heartbeat))
