"""Code that has to land although its task has left the board, or its branch was retired."""

from __future__ import annotations

from mdproto.project import trailers
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import ACCEPTED, SUBMITTED
from mdproto.protocol.task import Task
from mdproto.supervisor.desk import Desk
from mdproto.supervisor.landing import landings, merged_code


def last_version(desk: Desk, key: str) -> Task | None:
    """The task as the board has it or, if it was removed or archived, last had it."""
    if key in desk.files.board:
        return desk.files.board[key]
    removal = desk.history.last_move(key)
    if not removal or removal.new is not None:
        return None
    return desk.project.committed(f"{removal.commit}^", desk.layout).board.get(key)


def as_planned(desk: Desk, latest: Snapshot, key: str) -> Task | None:
    """None if the task has changed in `latest` since the desk was read."""
    now, then = (task.text if (task := files.board.get(key)) else None for files in (latest, desk.files))
    return last_version(desk, key) if now == then else None


def revive_approved(desk: Desk, seen: set[object]) -> None:
    """Bring back the branch of a task that was approved after it was retired: its cancelling or landing was undone."""
    repo = desk.repo
    rows = repo.text("for-each-ref", "--format=%(refname:lstrip=3) %(committerdate:unix)", trailers.RETIRED_BRANCHES)
    for key, _, retired in (row.partition(" ") for row in rows.split("\n") if row):
        moves = reversed(desk.history.by_task.get(key, ()))
        approval = next((move for move in moves if move.old is SUBMITTED and move.new in ACCEPTED), None)
        task = desk.files.board.get(key) if approval and approval.time >= int(retired or 0) else None
        if not task or task.state not in ACCEPTED or not task.submissions or desk.history.is_abandoned(key):
            continue
        if (key, approval) in seen:
            continue
        seen.add((key, approval))
        tip = repo.commit_of(desk.land_on(next(iter(task.owners), None)))
        commit = repo.commit_of(task.submissions[-1].commit or "-")
        if not tip or not commit or repo.commit_of(trailers.TASK_BRANCHES + key) or not repo.merge_base(tip, commit):
            continue
        landed = any(landing[:2] == (key, commit) for landing in landings(repo, f"{commit}..{tip}"))
        if not landed and repo.paths_between(tip, merged_code(repo, desk.layout, key, tip, commit)[0]):
            repo.move_ref(trailers.TASK_BRANCHES + key, commit, None, f"revive {key}")
