"""A pull that meets edits which nobody has committed. Where the two conflict, both stay in the file for a person."""

from __future__ import annotations

from mdproto.errors import Busy
from mdproto.project.project import Project
from mdproto.project.storage import same_text
from mdproto.protocol.findings import WARNING, Finding
from mdproto.protocol.marked_merge import marked_merge
from mdproto.protocol.merge import merge
from mdproto.protocol.rules import form
from mdproto.protocol.snapshot import Snapshot
from mdproto.wording import saves as words


def with_pull(old: str, pending: str, pulled: str, *, board: bool) -> str:
    """Merge with markers. The pulled side comes first, since readers and later writes use the first."""
    return marked_merge(old, pending, pulled, board=board, labels=("yours", "pulled"), theirs_first=True).text


def require_both_fit(before: Snapshot, pulled: Snapshot, staged: Snapshot, on_disk: Snapshot) -> None:
    """Refuse a pull whose conflict cannot be marked: in a removed file, or in the index."""
    for path, new in pulled.changes_from(before).items():
        old, held, saved = (side.files.get(path) for side in (before, staged, on_disk))
        if new is None and saved is not None and not same_text(saved, old):
            raise Busy(words.REMOVED_AND_EDITED(path=path), words.COMMIT_OR_RESTORE(path=path))
        if held in (old, new, saved) or held is None or new is None:
            continue
        if merge(old or "", held, new, board=path == before.layout.board).conflicts:
            raise Busy(words.STAGED_EDIT_CONFLICTS(path=path), words.COMMIT_OR_UNSTAGE(path=path))


def unsettled(project: Project) -> list[Finding]:
    """Warnings for the conflict markers and doubled ids that a pull left in the files."""
    committed = project.committed(project.repo.head())
    files = project.working(committed.layout)
    paths = [path for path in files.changed_paths(committed) if path in files.files]
    found = [finding for path in paths for finding in form.broken_markup(files, path)]
    if files.layout.board in paths and files.board.repeats:
        found += [finding for task in files.board for finding in form.duplicate_id(files, task)]
    return [f._replace(severity=WARNING) for f in found if f.rule in ("conflict-markers", "duplicate-id")]
