"""Whether each approved task has its commit, on the branch, within its files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from mdproto.project import forks, matching, trailers
from mdproto.project.judging import submitted_paths
from mdproto.protocol.states import ACCEPTED
from mdproto.protocol.task import Task
from mdproto.supervisor.desk import Desk
from mdproto.supervisor.landing import landings, merged_code


class Audited(NamedTuple):
    task: str
    commit: str | None  # the one on the branch
    problem: str = ""
    is_error: bool = False


def audit(desk: Desk) -> Iterator[Audited]:
    landed: dict[str, dict[tuple[str, str], str]] = {}
    reverted: set[str] = set()
    last_seen = cache(partial(forks.as_last_seen, desk.repo))
    waiting = desk.repo.refs(trailers.TASK_BRANCHES)
    for task in desk.files.board:
        if task.state in ACCEPTED and task.submissions and not desk.history.is_abandoned(task.id):
            ref = last_seen(desk.land_on(next(iter(task.owners), None)))
            if ref not in landed:
                found = landings(desk.repo, ref) if desk.repo.commit_of(ref) else []
                reverted |= _reverted(desk, ref) if desk.repo.commit_of(ref) else set()
                # Keyed by the shortest hash that a submission may give.
                landed[ref] = {(landing.task, landing.submitted[:4]): landing.commit for landing in reversed(found)}
            commit = landed[ref].get((task.id, task.submissions[-1].commit[:4]))
            result = _audit(desk, task, ref, commit, trailers.TASK_BRANCHES + task.id in waiting)
            taken_back = "it was reverted. If that is meant, block the task and cancel it"
            yield Audited(task.id, result.commit, taken_back, True) if result.commit in reverted else result


def _audit(desk: Desk, task: Task, ref: str, commit: str | None, has_branch: bool) -> Audited:
    repo, typed, name = desk.repo, task.submissions[-1].commit, ref.split("/", 2)[2]
    if not commit:
        submitted, tip = repo.commit_of(typed or "-"), repo.commit_of(ref)
        if not submitted:
            return Audited(task.id, None, f"its submitted commit, {typed}, does not exist", True)
        if not tip or not repo.merge_base(tip, submitted):
            return Audited(task.id, None, f"its code is not on {name}", True)
        if not repo.is_ancestor(submitted, tip):
            tree, conflicts = merged_code(repo, desk.layout, task.id, tip, submitted)
            if conflicts or repo.paths_between(tip, tree):
                return Audited(task.id, None, f"its code is not on {name}" + " yet" * has_branch, True)
            return Audited(task.id, None)  # it had nothing to land
        commit = submitted
    paths = [
        path for path in submitted_paths(desk.project, commit, ref, supervised=False) if not desk.layout.holds(path)
    ]
    scope = desk.settings(desk.files.spell(next(iter(task.owners), ""))).strict_scope
    if scope != "off" and (outside := matching.outside(task.files, paths)):
        return Audited(
            task.id, commit, f"it touches paths outside its files: {', '.join(outside[:10])}", scope == "fail"
        )
    return Audited(task.id, commit)


def _reverted(desk: Desk, ref: str) -> set[str]:
    """Commits that `git revert` has taken back, and that were not brought back again."""
    undone: set[str] = set()
    for entry in desk.repo.items("log", "-z", "--grep=^This reverts commit ", "--format=%H %b", ref, "--"):
        if entry.partition(" ")[0] not in undone:
            undone.update(re.findall(r"This reverts commit (\w+)", entry))
    return undone
