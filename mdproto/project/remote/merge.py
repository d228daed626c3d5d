"""Joining what was committed here with what was pushed from elsewhere."""

from __future__ import annotations

from mdproto.errors import Busy
from mdproto.git import objects
from mdproto.project import trailers
from mdproto.project.check.automerge import reused_by_merging
from mdproto.project.project import Project
from mdproto.protocol.merge import merge


def merged(project: Project, ours: str, theirs: str, base: str, remote: str) -> str:
    """The merge that `git pull` makes with our driver. A conflict is left to a person."""
    repo = project.repo
    tree, conflicts = objects.merge_trees(repo, theirs, ours)
    mine = project.committed(ours)
    old, other = (project.committed(commit, mine.layout) for commit in (base, theirs))
    unsettled, entries = set(conflicts), {}
    for path in set(mine.changed_paths(old)) & set(other.changed_paths(old)) & mine.files.keys() & other.files.keys():
        is_board = path == mine.layout.board
        text, clashes = merge(old.files.get(path, ""), other.files[path], mine.files[path], board=is_board)
        unsettled = (unsettled - {path}) | {f"{clash.task} of {path}" if clash.task else path for clash in clashes}
        entries[path] = objects.Entry(objects.FILE_MODE, objects.write_blob(repo, path, text))
    if unsettled:
        message = f"commits made here conflict with {remote} in {', '.join(sorted(unsettled)[:5])}"
        raise Busy(message, f"Run `git pull --no-rebase {remote}` and settle the conflict.")
    tree = objects.write_tree(repo, tree, entries)
    if reused := reused_by_merging(mine, other, project.committed(tree, mine.layout)):
        message = f"{', '.join(reused[:5])} is one task here and another on {remote}, and one of them is archived"
        raise Busy(message, "Give the one here a new id, and commit that.")
    message = trailers.message(f"Merge local commits with {remote}", [(trailers.SUPERVISOR, "merge")])
    return objects.write_commit(repo, tree, [theirs, ours], message)
