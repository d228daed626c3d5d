"""What a supervisor without `--remote` can tell about other machines, from refs that were fetched earlier."""

from __future__ import annotations

from mdproto.git.remote import MIRRORS
from mdproto.project.project import Project
from mdproto.project.remote.leases import holder_id, read_leases
from mdproto.project.trailers import TASK_BRANCHES
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import IN_PROGRESS
from mdproto.wording import remote as words
from mdproto.wording.git import AND_MORE

_FETCHED = "refs/remotes/"


def warning(project: Project, files: Snapshot) -> str | None:
    """Warn of another machine's leases, or of its tasks' branches, which a plain `git pull` also fetches."""
    refs = project.repo.refs(f"{MIRRORS}*/leases/*", f"{_FETCHED}*/mdproto/*", TASK_BRANCHES)
    found = {}  # by task: the remote, and what is known
    for ref in (ref for ref in refs if ref.startswith(_FETCHED)):
        remote, _, key = ref.removeprefix(_FETCHED).rpartition("/mdproto/")
        if TASK_BRANCHES + key not in refs and (task := files.board.get(key)) and task.state is IN_PROGRESS:
            found[key] = remote, words.STARTED_ON_ANOTHER(task=key)
    leased = {ref.removeprefix(MIRRORS): oid for ref, oid in refs.items() if ref.startswith(MIRRORS)}
    leases = read_leases(project.repo, leased.values()) if leased else {}
    for ref, oid in leased.items():
        remote, _, key = ref.rpartition("/leases/")
        if leases[oid].holder != holder_id(project):
            found[key] = remote, words.LEASED(task=key, machine=leases[oid].machine)
    if not found:
        return None
    remotes, facts = zip(*found.values(), strict=True)
    listed = AND_MORE(listed=", ".join(facts[:5])) if len(facts) > 5 else ", ".join(facts)
    return words.OTHERS_AT_WORK(facts=listed, remote=remotes[0])
