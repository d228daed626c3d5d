"""Uncommitted versions that a file has had on disk, any of which an editor may still hold.

The texts are git blobs that nothing refers to, so git's own clean-up removes them in time. The record is shared by
every process, under the write lock.
"""

from __future__ import annotations

from typing import NamedTuple

from mdproto.git import objects
from mdproto.project import storage
from mdproto.project.project import Project

_MOST_PER_FILE = 60


class DiskVersion(NamedTuple):
    head: str  # the commit at the time
    blob: str
    restored: str | None = None  # the text with what it lacked restored; None until it has been examined
    made_from: str | None = None  # set if the write path made it: the text that it merged a commit into
    without_agents: str | None = None  # the text without the submissions that agents wrote in by hand


def read_versions(project: Project) -> dict[str, list[DiskVersion]]:
    files = (storage.read_record(project.private_dir / "sightings.json") or {}).get("files", {})
    return {path: [DiskVersion(*row) for row in rows] for path, rows in files.items()}


def write_versions(project: Project, files: dict[str, list[DiskVersion]]) -> None:
    kept = {path: rows[-_MOST_PER_FILE:] for path, rows in files.items() if rows}
    storage.write_record(project.private_dir / "sightings.json", {"files": kept})


def note_save(project: Project, path: str, seen: DiskVersion) -> None:
    files = read_versions(project)
    rows = files.setdefault(path, [])
    if not rows or rows[-1][:2] != seen[:2]:
        write_versions(project, files | {path: [*rows, seen]})


def note_replay(project: Project, path: str, commits: tuple[str, str], texts: tuple[str, str]) -> None:
    """A commit was merged into a file with pending edits, which may be a stale save that nobody has seen yet."""
    found, left = (objects.write_blob(project.repo, path, text) for text in texts)
    files = read_versions(project)
    rows = files.setdefault(path, [])
    if not rows or rows[-1][:2] != (commits[0], found):
        rows.append(DiskVersion(commits[0], found))
    rows.append(DiskVersion(commits[1], left, made_from=found))
    write_versions(project, files)
