"""The automatic merge of a commit's parents, which is what a merge is judged against.

The protocol files are merged here by task and field, so the verdict is the same with and without the merge driver.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mdproto.git import objects
from mdproto.project.check.sides import Differ, Sides, against_tree
from mdproto.project.project import Project
from mdproto.protocol.board import Board
from mdproto.protocol.merge import Conflict, merge, with_tasks_from
from mdproto.protocol.page import squeeze
from mdproto.protocol.snapshot import Snapshot


def against_automatic_merge(project: Project, parents: Sequence[str], differ: Differ, after: Snapshot | None) -> Sides:
    repo = project.repo
    ours, *middle, theirs = parents
    for other in middle:  # an octopus merges its parents one after another
        ours = objects.write_commit(
            repo, objects.merge_trees(repo, ours, other)[0], [ours, other], "merge", scratch=True
        )
    tree, conflicts = objects.merge_trees(repo, ours, theirs)
    by_git, result, touched = against_tree(project, tree, differ)
    result = after or result
    if conflicts:
        unlike_both = differ(ours).keys() & differ(theirs).keys()
        touched = tuple(path for path in touched if path not in conflicts or path in unlike_both)
    layout = result.layout
    base, mine, other_side = (project.committed(c, layout) for c in (repo.merge_base(ours, theirs), ours, theirs))
    if mine.has_board and other_side.has_board and not base.has_board:
        # Two boards with no common past would conflict everywhere, and any text could come in as "their side".
        return Sides(mine, result, touched)
    files = {}
    for path in {*mine.files, *other_side.files}:
        is_board, made = path == layout.board, result.files.get(path)
        if path not in conflicts and made == by_git.files.get(path) and not (is_board and result.board.repeats):
            text = made
        else:
            text = _automatic(base.files.get(path), mine.files.get(path), other_side.files.get(path), made, is_board)
        if text is not None:
            files[path] = text
    if layout.board in files and (reused := reused_by_merging(mine, other_side, result)):
        # Like twins, these have to show as new.
        files[layout.board] = with_tasks_from(files[layout.board], "", reused)
    return Sides(Snapshot(files, layout), result, touched)


def reused_by_merging(ours: Snapshot, theirs: Snapshot, merged: Snapshot) -> list[str]:
    """Ids that one side has on its board, and the other in its archive."""
    path = merged.layout.archive
    if ours.files.get(path) == theirs.files.get(path) or not (reused := merged.reused_ids()):
        return []
    earlier = {*ours.reused_ids(), *theirs.reused_ids()}
    return [key for key in reused if key not in earlier]


def _automatic(base: str | None, ours: str | None, theirs: str | None, made: str | None, board: bool) -> str | None:
    """One file's automatic merge, with each conflict settled for the side that `made` took."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    if ours is None or theirs is None:
        return None if made is None else ours or theirs
    # Where both sides add at one place, either may come first.
    first, second = (_settled(base or "", *sides, made or "", board) for sides in ((ours, theirs), (theirs, ours)))
    return second if squeeze(second) == squeeze(made or "") else first


def _settled(base: str, ours: str, theirs: str, made: str, board: bool) -> str:
    text, conflicts = merge(base, ours, theirs, board=board)
    if not conflicts:
        return text
    result, known = Board(made if board else ""), Board(base if board else "")
    in_turn = iter(conflicts)

    def as_made(mine: str, other: str) -> str:
        conflict = next(in_turn)
        if conflict.task and conflict.task not in known:
            return _twins(conflict, result, mine, other)
        task = result.get(conflict.task or "")
        words = squeeze(task.text if task else "" if conflict.task else made)
        both = [] if conflict.field else [mine + other, other + mine]
        choices = sorted([mine, other, *both], key=lambda choice: -len(squeeze(choice)))
        return next((choice for choice in choices if squeeze(choice) in words), mine)

    text = merge(base, ours, theirs, board=board, resolve=as_made).text
    contested = {conflict.task for conflict in conflicts if conflict.task and conflict.task in known}
    for side in (ours, theirs) if contested else ():
        text = with_tasks_from(text, side, set(_taken_whole(contested, Board(side), result)))
    return text


def _twins(conflict: Conflict, result: Board, mine: str, other: str) -> str:
    """Resolve two new tasks with one id, so that keeping both under it shows as a new error."""
    if conflict.task in result.repeats:
        return mine
    words = squeeze(result.text)
    # Less the id, which one of them may have been given anew.
    kept = [twin for twin in (mine, other) if squeeze(twin).partition(conflict.task or "#")[2] in words]
    task = result.get(conflict.task or "")
    kept.sort(key=lambda twin: not task or squeeze(twin) != squeeze(task.text))
    return "".join(kept) or mine


def _taken_whole(tasks: set[str], side: Board, result: Board) -> Iterator[str]:
    for key in tasks:
        if (theirs := side.get(key)) and (made := result.get(key)) and squeeze(theirs.text) == squeeze(made.text):
            yield key
