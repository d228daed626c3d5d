"""Restoring what a save from an old editor buffer would drop.

The save's base is the recent version closest to it. What came from elsewhere since that version is merged back in.
"""

from __future__ import annotations

from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from mdproto.git.reflog import Position
from mdproto.project import storage
from mdproto.project.actor import THE_PM, Actor
from mdproto.project.check.held_saves import as_finding, keep_conflicts
from mdproto.project.check.judging import judge
from mdproto.project.project import Project
from mdproto.project.saves.backups import back_up
from mdproto.project.saves.commit import is_protocol
from mdproto.project.saves.distance import EXISTS, difference
from mdproto.project.saves.timeline import Timeline, recent_positions
from mdproto.project.storage import same_text
from mdproto.project.write.disk_versions import DiskVersion, note_save, read_versions, write_versions
from mdproto.project.write.half_written import stops_short
from mdproto.project.write.writer import Writer
from mdproto.protocol.board import Board
from mdproto.protocol.findings import errors
from mdproto.protocol.merge import Conflict, keep_ours, keep_theirs, merge, with_tasks_from
from mdproto.protocol.snapshot import Snapshot, is_utf8
from mdproto.protocol.vocabulary import is_pm
from mdproto.wording import saves as words
from mdproto.wording.git import AND_MORE


class Restoration(NamedTuple):
    path: str
    message: str
    backup: Path  # the text as it was saved
    conflict_tasks: frozenset[str]
    text: str  # as mended. To read the file again could give a later save, which nobody has examined


class StaleGuard:
    """Restores stale saves. Its records are on disk, so several processes may each have one."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._timelines: dict[str, Timeline] = {}

    def reconcile(self, writer: Writer, saved: Snapshot) -> list[Restoration]:
        """Mend the files on disk, of which `saved` is a settled reading."""
        project, before = self.project, writer.before
        if not writer.head or project.repo.operation():
            return []
        stored = read_versions(project)
        edited = [path for path in saved.changed_paths(before) if self._is_an_edit(before, saved, path)]
        clean = [path for path in stored if same_text(saved.files.get(path, ""), before.files.get(path))]
        disk_versions = stored | {path: _less_discarded(stored[path], writer.head) for path in clean}
        recent = cache(partial(recent_positions, project.repo, writer.ref))
        restorations, conflicts = [], []
        for path in edited:
            is_board = path == before.layout.board
            if not (positions := recent(board=is_board)) or positions[-1].commit != writer.head:
                continue
            timeline = self._timelines.setdefault(path, Timeline(project.repo, path, board=is_board))
            file = _File(writer, path, timeline, positions, timeline.usable(positions, disk_versions.get(path, ())))
            if restoration := file.restore(saved):
                restorations.append(restoration)
                conflicts += [(path, conflict) for conflict in file.conflicts]
            disk_versions[path] = file.disk_versions
            timeline.drop_caches()
        keep_conflicts(project, before, saved, conflicts)
        if disk_versions != stored:
            write_versions(project, disk_versions)
        return restorations

    def _is_an_edit(self, before: Snapshot, saved: Snapshot, path: str) -> bool:
        text = saved.files.get(path)
        if text is None or path not in before.files or same_text(text, before.files[path]):
            return False
        still_there = storage.read_text(self.project.root / path) == text
        return still_there and is_utf8(text) and is_protocol(before, saved, path)


def _less_discarded(disk_versions: list[DiskVersion], head: str) -> list[DiskVersion]:
    """For a file that equals HEAD, forget pending submissions: they were committed, stashed or discarded."""
    return list(takewhile(lambda seen: not (seen.without_agents and seen.head == head), disk_versions))


class _File:
    """The examination of one saved file."""

    def __init__(
        self, writer: Writer, path: str, timeline: Timeline, positions: list[Position], disk_versions: list[DiskVersion]
    ) -> None:
        self._writer, self._path, self._timeline, self._positions = writer, path, timeline, positions
        self._board = path == writer.before.layout.board
        self.disk_versions: list[DiskVersion] = []
        self.conflicts: list[Conflict] = []
        self._repeated = False  # the same stale text as before: the PM may be insisting
        for seen in disk_versions:
            if seen.restored:
                self.disk_versions.append(seen)
            else:
                self._examine(seen)

    def restore(self, saved: Snapshot) -> Restoration | None:
        project, text, head = self._writer.project, saved.files[self._path], self._positions[-1].commit
        restored = self._examine(DiskVersion(head, self._timeline.store(text)), text)
        if restored is None or (restored == text and not self.conflicts):
            return None
        backup, file = back_up(project, self._path, text), project.root / self._path
        if restored != text:
            # The editor holds this text, and may load the restored one. Both are recorded in case we are killed now.
            for blob in filter(None, self.disk_versions[-1][1:3]):
                note_save(project, self._path, DiskVersion(head, blob))
            storage.remove_drafts(file)
            if not storage.write_text(file, restored, unless=lambda: storage.read_text(file) != text, durable=True):
                # It was saved again, and the next look will examine that save.
                self.disk_versions[-1] = self.disk_versions[-1]._replace(restored=None)
                return None
            last = self.disk_versions[-1]
            self.disk_versions.append(DiskVersion(head, last.restored or last.blob, last.restored))
        tasks = frozenset(conflict.task for conflict in self.conflicts if conflict.task)
        return Restoration(self._path, self._report(saved, restored, backup), backup, tasks, restored)

    def _examine(self, seen: DiskVersion, text: str | None = None) -> str | None:
        """Record the text, and return it with what it lacks. None: it is not a finished save."""
        timeline = self._timeline
        timeline.load(self._positions, self.disk_versions, seen.head)
        if not timeline.versions:
            return None
        text = timeline.text(seen.blob) if text is None else text
        blobs = [version.blob for version in timeline.versions]
        if seen.made_from and self.disk_versions and self.disk_versions[-1].blob == seen.made_from in blobs:
            # It lacks what its source lacked, and any part of the commit that did not apply for that reason.
            index = len(blobs) - 1 - blobs[::-1].index(seen.made_from)
            found, repaired = map(timeline.text, timeline.versions[index][:2])
            # Where they clash, the repair goes first: it is the older, and the commit is replayed on it next.
            merged = merge(found, text, repaired, board=self._board, resolve=keep_theirs).text
            restored, conflicts = timeline.replay(index, merged, keep_ours)
        else:
            index, distance = timeline.closest(text)
            base = timeline.text(blobs[index])
            if stops_short(base, text, board=self._board):
                return None
            expected = timeline.caught_up(index)
            self._repeated = not distance and blobs[index] != timeline.versions[index].restored
            restored, conflicts = merge(base, text, expected, board=self._board)
            if (conflicts or not same_text(restored, text)) and self._is_deliberate(text, index, distance):
                restored, conflicts = text, []
            seen = seen._replace(without_agents=self._without_agents(text, expected))
        if not difference(text, restored, board=self._board):
            restored = text
        self.conflicts += conflicts
        seen = seen._replace(restored=seen.blob if restored == text else timeline.store(restored))
        if not self.disk_versions or self.disk_versions[-1][:3] != seen[:3]:
            self.disk_versions.append(seen)
        return restored

    def _is_deliberate(self, text: str, index: int, distance: int) -> bool:
        """Whether git put this text there, or it only undoes the PM's own verbs in a legal way."""
        writer, timeline = self._writer, self._timeline
        if same_text(text, writer.staged.files.get(self._path)):
            return True
        if distance or any(version.blob != version.restored for version in timeline.versions[index:]):
            return False
        before = writer.before
        change = difference(timeline.caught_up(index), text, board=self._board)
        removed = {part.task for part in change if part.field == EXISTS}
        lost = {part for part, count in change.items() if count < 0 and part.task not in removed}
        for old, version in timeline.changes_from_elsewhere(index):
            if not version.by_pm and any(timeline.between(old, version.blob).get(part, 0) > 0 for part in lost):
                return False
        tasks = {part.task for part in change}
        return not any(f.task in tasks for f in errors(judge(writer.project, before, self._with(text), THE_PM)))

    def _without_agents(self, text: str, expected: str) -> str | None:
        """Store the text without the submissions that agents wrote by hand, and return its blob.

        A watcher cannot see who wrote, but a valid new submission can only be its owner's.
        """
        if not self._board:
            return None
        before, old, new = self._writer.before, Board.of(expected), Board.of(text)
        both = (key for key in new.changed_keys(old) if key in old and key in new and key in before.board)
        tasks = []
        for key in (key for key in both if len(new[key].submissions) > len(old[key].submissions)):
            owners = tuple(owner for owner in before.board[key].owners if not is_pm(owner))
            alone = self._with(with_tasks_from(before.board.text, text, [key]))
            if owners and not errors(judge(self._writer.project, before, alone, Actor(owners))):
                tasks.append(key)
        return self._timeline.store(with_tasks_from(text, expected, tasks)) if tasks else None

    def _with(self, text: str) -> Snapshot:
        return self._writer.before.replace({self._path: text})

    def _report(self, saved: Snapshot, restored: str, backup: Path) -> str:
        parts = difference(saved.files[self._path], restored, board=self._board)
        names = list(dict.fromkeys(part.task or part.field.upper() or words.LINES() for part in parts))
        said = [words.OLD_BUFFER(path=self._path)]
        if names:
            first = ", ".join(names[:8])
            said.append(words.RESTORED(parts=AND_MORE(listed=first) if len(names) > 8 else first))
        for conflict in self.conflicts[:8]:
            sides = as_finding(self._path, conflict, saved).details
            sentence = words.CONFLICT_IN_A_TASK if conflict.task else words.CONFLICT
            said.append(sentence(task=conflict.task, ours=sides["ours"], theirs=sides["theirs"]))
        if self._repeated:
            said.append(words.IF_YOU_MEAN_IT())
        return " ".join([*said, words.BACKUP(backup=backup.relative_to(self._writer.project.root))])
