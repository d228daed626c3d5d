"""What a supervisor without `--remote` can tell about other machines, from refs that were fetched earlier."""

from __future__ import annotations

from mdproto.git.remote import MIRRORS
from mdproto.project.project import Project
from mdproto.project.remote.leases import holder_id, read_leases
from mdproto.project.trailers import TASK_BRANCHES
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import IN_PROGRESS

_FETCHED = "refs/remotes/"


def warning(project: Project, files: Snapshot) -> str | None:
    """Plain `git pull` brings no leases, but it brings the branch of a task that was started elsewhere."""
    refs = project.repo.refs(f"{MIRRORS}*/leases/*", f"{_FETCHED}*/mdproto/*", TASK_BRANCHES)
    found = {}  # by task: the remote, and what is known
    for ref in (ref for ref in refs if ref.startswith(_FETCHED)):
        remote, _, key = ref.removeprefix(_FETCHED).rpartition("/mdproto/")
        if TASK_BRANCHES + key not in refs and (task := files.board.get(key)) and task.state is IN_PROGRESS:
            found[key] = remote, f"{key} was started on another machine"
    leased = {ref.removeprefix(MIRRORS): oid for ref, oid in refs.items() if ref.startswith(MIRRORS)}
    leases = read_leases(project.repo, leased.values()) if leased else {}
    for ref, oid in leased.items():
        remote, _, key = ref.rpartition("/leases/")
        if leases[oid].holder != holder_id(project):
            found[key] = remote, f"{key} is leased to {leases[oid].machine}"
    if not found:
        return None
    remotes, facts = zip(*found.values(), strict=True)
    listed = ", ".join(facts[:5]) + " and more" * (len(facts) > 5)
    return (
        f"As last fetched, {listed}. This supervisor takes no leases, so a task may run twice. "
        f"Stop it, and run `mdproto supervise --remote {remotes[0]}`."
    )
