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
from mdproto.supervisor.loop import Supervisor
from mdproto.supervisor.mode import Mode
from mdproto.supervisor.policy.schedule import Schedule
from mdproto.supervisor.policy.world import Options
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.remote.branches import RemoteBranches
from mdproto.supervisor.remote.fleet import RemoteFleet
from mdproto.supervisor.remote.heartbeat import Heartbeat
from mdproto.supervisor.remote.holder import LeaseHolder
from mdproto.supervisor.remote.sync import RemoteSync
from mdproto.wording import remote as words


def preview(project: Project, name: str) -> Checkout:
    """`startup.preview`, which pulls first if a setting is bad: it may have been mended on the remote."""
    _require_whole_history(project, name)
    with suppress(BadSetting):
        return startup.preview(project)
    with suppress(Problem):
        connect(project, name)
        write(project, lambda writer: None)
    project.remote = None
    return startup.preview(project)


def _require_whole_history(project: Project, name: str) -> None:
    """Refuse a shallow clone, where good work would seem unrelated to the branch and be blocked."""
    if project.repo.text("rev-parse", "--is-shallow-repository") == "true":
        raise Problem(words.SHALLOW(), words.UNSHALLOW(remote=name))


def supervisor(
    local: Checkout, name: str, journal: Journal, options: Options, *, trusting: bool, poll: float | None
) -> Supervisor:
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
    sync = RemoteSync(connection, trusting=trusting)
    checkout = Checkout(project, sync)
    with suppress(Problem):
        sync.catch_up(checkout)
    checkout.look()
    with suppress(Problem):
        sync.catch_up(checkout)  # what was pulled may name another `land_on`
    if not checkout.hold:
        startup.require_a_runner(checkout, options)
    if connection.tip:  # or else the remote may have its board on another branch
        board_branch.record(project.repo, checkout.branch)
    return Supervisor(checkout, journal, options, _mode(checkout, journal, sync, heartbeat), poll=poll)


def _mode(checkout: Checkout, journal: Journal, sync: RemoteSync, heartbeat: Heartbeat) -> Mode:
    holder = LeaseHolder(checkout, journal, sync, heartbeat)
    return Mode(holder, RemoteBranches(checkout, heartbeat), RemoteFleet(checkout, journal, sync, heartbeat, holder))


def dry_run(project: Project, name: str, branch: str, options: Options, *, trusting: bool) -> Schedule:
    """What would start on the remote's board. It fetches, and changes nothing else."""
    _require_whole_history(project, name)
    connection = Connection(project, name, branch)
    sync = RemoteSync(connection, trusting=trusting or not trust.has_list(project))
    checkout = Checkout(project, sync, dry=True)
    heartbeat = Heartbeat(connection, checkout)
    connection.fetch()
    if (
        connection.tip
        and checkout.head
        and connection.tip != checkout.head
        and project.repo.is_ancestor(checkout.head, connection.tip)
    ):
        checkout.pretend_at(connection.tip)
    return startup.dry_run(checkout, options, _mode(checkout, Journal(project), sync, heartbeat))
