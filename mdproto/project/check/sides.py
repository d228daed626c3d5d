"""The files before and after a commit, past or staged, as the judge needs them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mdproto.git import objects
from mdproto.git.changes import Changes
from mdproto.project.project import FOLDERS, Project
from mdproto.project.run_context import RunContext
from mdproto.protocol.snapshot import Snapshot

Differ = Callable[[str | None], Changes]  # from a tree, or from nothing, to the commit's content


class Sides(NamedTuple):
    before: Snapshot
    after: Snapshot
    touched: tuple[str, ...]


def compare(project: Project, parents: Sequence[str], differ: Differ, after: Snapshot | None = None) -> Sides:
    """Compare a commit with its parents. `after`, if given, replaces the commit's own protocol files."""
    if len(parents) < 2:
        sides = against_tree(project, parents[0] if parents else None, differ)
        return sides._replace(after=after) if after else sides
    from mdproto.project.check.automerge import against_automatic_merge

    return against_automatic_merge(project, parents, differ, after)


def against_tree(project: Project, tree: str | None, differ: Differ) -> Sides:
    entries = objects.tree_entries(project.repo, tree, FOLDERS) if tree else {}
    changes = differ(tree)
    before = project.snapshot(entries)
    if not any(path.partition("/")[0] in FOLDERS for path in changes):
        return Sides(before, before, tuple(changes))
    changed = {path: entry for path, entry in (entries | changes).items() if entry}
    return Sides(before, project.snapshot(changed, before.layout if before.has_board else None), tuple(changes))


def from_run(project: Project, run_context: RunContext, parents: Sequence[str], sides: Sides, differ: Differ) -> Sides:
    """In a run's worktree, where the supervisor refreshes the protocol files without committing them."""
    base = run_context.base()
    after = base.replace(sides.after.changes_from(sides.before))
    touched = [path for path in sides.touched if not base.layout.reads(path)]
    if touched and project.repo.commit_of(run_context.land_on):
        # Putting a forbidden path back as the task found it is no touch.
        start = project.repo.maybe("merge-base", run_context.land_on, *parents) if parents else None
        since_start = differ(start)
        touched = [path for path in touched if path in since_start]
    return Sides(base, after, tuple(touched))
