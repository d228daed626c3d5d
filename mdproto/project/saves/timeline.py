"""The recent versions of one file in this checkout, and which changes came from elsewhere than the PM's editor."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mdproto.git import objects, reflog
from mdproto.git.repository import Repository
from mdproto.git.run import decode
from mdproto.project import trailers
from mdproto.project.saves.commit import SAVE
from mdproto.project.saves.distance import (
    EXISTS,
    Difference,
    Part,
    difference,
    distance,
    keeps_added_words,
    places,
    replaces_a_task,
    total,
    undoes_a_change,
)
from mdproto.project.write.disk_versions import DiskVersion
from mdproto.protocol.merge import Merged, Resolver, keep_theirs, merge
from mdproto.protocol.vocabulary import PM, is_pm

# Nearly every commit changes the board. A card has its few versions among all of a night's commits.
_MOST_COMMITS_FOR_THE_BOARD, _MOST_COMMITS = 500, 10_000
_MOST_VERSIONS = 200
_MOST_BYTES = 64 * 1024 * 1024
_BLOBS_PER_READ = 8
# After one of these the files are what the PM asked git for, and nothing earlier is missing from them.
_FRESH_STARTS = ("reset", "checkout", "branch")


class Version(NamedTuple):
    blob: str
    restored: str  # differs from `blob` for a stale save
    changed_from: str | None = None  # set if it came from elsewhere: the text that it was a change of
    by_pm: bool = False


class _Candidate(NamedTuple):
    at: int  # among the versions
    distance: int  # the edits that the PM would have made
    behind: bool  # it lacks something from elsewhere
    shows_loss: bool  # and so does the text


def recent_positions(repo: Repository, ref: str, *, board: bool) -> list[reflog.Position]:
    """Where the branch has been since its last reset or checkout, the oldest first."""
    kept: list[reflog.Position] = []
    for position in reflog.positions(repo, ref, _MOST_COMMITS_FOR_THE_BOARD if board else _MOST_COMMITS):
        if kept and kept[-1].commit == position.commit:
            kept.pop()  # `git stash` logs a reset that goes nowhere
        elif kept and kept[-1].how in _FRESH_STARTS:
            break
        kept.append(position)
    return kept[::-1]


def _committed(position: reflog.Position, blob: str, previous: str | None) -> Version:
    role = position.trailers.get(trailers.ROLE.lower())
    saved = position.trailers.get(trailers.SUPERVISOR.lower()) == SAVE
    local = position.how in ("commit", "mdproto", "")
    # What the PM saved or committed here by hand went through the editor.
    own = local and (saved or (position.how == "commit" and is_pm(role or "")))
    return Version(blob, blob, None if own else previous, local and is_pm(role or PM))


def _fields(change: Difference) -> set[tuple[str, str]]:
    return {(part.task, part.field) for part in change if part.field}


class Timeline:
    """One process keeps it from save to save, so that each pair of versions is compared only once."""

    def __init__(self, repo: Repository, path: str, *, board: bool) -> None:
        self._repo, self._path, self._board = repo, path, board
        self._in_commit: dict[str, tuple[str, int] | None] = {}
        self._differences: dict[tuple[str, str], Difference] = {}
        self._texts: dict[str, str] = {}
        self.versions: list[Version] = []

    def usable(self, positions: Sequence[reflog.Position], disk_versions: Sequence[DiskVersion]) -> list[DiskVersion]:
        """The recorded versions that were seen at one of these commits, if git still has their texts."""
        commits = {position.commit for position in positions}
        kept = [seen for seen in disk_versions if seen.head in commits]
        blobs = list({blob for s in kept for blob in (s.blob, s.restored, s.without_agents) if blob})
        return kept if all(reflog.find_blobs(self._repo, blobs)) else []

    def load(self, positions: Sequence[reflog.Position], disk_versions: Sequence[DiskVersion], until: str) -> None:
        """Set `versions` to what the file has held up to the commit `until`, the oldest first."""
        unknown = [p.commit for p in positions if p.commit not in self._in_commit]
        found = reflog.find_blobs(self._repo, [f"{commit}:{self._path}" for commit in unknown])
        known = self._in_commit | dict(zip(unknown, found, strict=True))
        self._in_commit = {position.commit: known[position.commit] for position in positions}
        versions: list[Version] = []
        previous, largest = None, 1
        for position in positions:
            blob, size = self._in_commit[position.commit] or (None, 0)
            if not blob:
                versions.clear()
            elif blob != previous:
                versions.append(_committed(position, blob, previous))
            previous, largest = blob, max(largest, size)
            here = (seen for seen in disk_versions if seen.head == position.commit)
            versions += [Version(s.blob, s.restored or s.blob, s.without_agents) for s in here]
            if position.commit == until:
                break
        self.versions = versions[-max(8, min(_MOST_VERSIONS, _MOST_BYTES // largest)) :]

    def drop_caches(self) -> None:
        """Free the texts, and the comparisons with versions that have left the timeline."""
        blobs = {version.blob for version in self.versions}
        self._differences = {pair: found for pair, found in self._differences.items() if pair[1] in blobs}
        self._texts = {}

    def text(self, blob: str) -> str:
        if blob not in self._texts:
            order = [version.blob for version in self.versions]
            at = order.index(blob) if blob in order else 0
            wanted = {blob, *order[max(0, at - _BLOBS_PER_READ) : at]}
            kept = dict(list(self._texts.items())[-_BLOBS_PER_READ:])
            self._texts = kept | {oid: decode(data) for oid, data in objects.read_blobs(self._repo, wanted).items()}
        return self._texts[blob]

    def store(self, text: str) -> str:
        return objects.write_blob(self._repo, self._path, text)

    def between(self, old: str, new: str) -> Difference:
        if (old, new) not in self._differences:
            self._differences[old, new] = difference(self.text(old), self.text(new), board=self._board)
        return self._differences[old, new]

    def closest(self, text: str) -> tuple[int, int]:
        """The index of the version that `text` was most likely edited from, and how far from it it is.

        Being nearer to an old version proves nothing, since a thorough edit is far from every version. A buffer
        is old only if it lacks something that came from elsewhere.
        """
        candidates = list(self._candidates(text))
        stale = any(candidate.shows_loss for candidate in candidates)
        far, back = min((each.distance, -each.at) for each in candidates if stale or not each.behind)
        return -back, far

    def _candidates(self, text: str) -> Iterator[_Candidate]:
        """Each version that `text` may have been edited from, the newest first."""
        versions = self.versions
        retyped: list[Part] = []
        moved: set[tuple[str, str]] = set()
        parts = difference(self.text(versions[-1].blob), text, board=self._board)
        edited = places(parts)
        arrived: set[Part] = set()  # the places among those that were written from elsewhere after this version
        behind = replaced = False
        for index in reversed(range(len(versions))):
            version = versions[index]
            was_restored = version.blob != version.restored and index < len(versions) - 1
            lacked = self.between(version.blob, version.restored) if was_restored else {}
            if not (lacked and keeps_added_words(lacked, total(parts, {part: -n for part, n in lacked.items()}))):
                shows_loss = replaced or undoes_a_change(arrived | (places(lacked) & edited), parts)
                yield _Candidate(index, distance([*parts, *retyped]), behind or was_restored, shows_loss)
            if not index or (not parts and version.blob == version.restored):
                return
            if version.changed_from:
                change = self.between(version.changed_from, version.blob)
                if keeps_added_words(change, parts):
                    return  # a buffer that has words from elsewhere was opened after they were written
                moved |= _fields(change)
                arrived |= places(change) & edited
                behind, replaced = True, replaces_a_task(change, edited)
            elif moved and version.blob == version.restored:
                # The PM saved this field before others moved it on, so an older value in it was typed again.
                saved = _fields(self.between(versions[index - 1].restored, version.blob)) & moved
                # A task that both sides added under one id has no older value.
                retyped += [part for part in parts if part[:2] in saved and (part.task, EXISTS) not in saved]
            parts = total(parts, self.between(versions[index - 1].blob, version.blob))

    def changes_from_elsewhere(self, index: int) -> list[tuple[str, Version]]:
        """What came from elsewhere after this version, each with the text that it changed."""
        return [(version.changed_from, version) for version in self.versions[index + 1 :] if version.changed_from]

    def caught_up(self, index: int) -> str:
        """This version, with all that came from elsewhere since and none of the PM's later saves."""
        return self.replay(index, self.text(self.versions[index].restored), keep_theirs).text

    def replay(self, index: int, text: str, resolve: Resolver) -> Merged:
        """Apply to `text` what came from elsewhere after this version."""
        stretches: list[list[str]] = []
        for old, version in self.changes_from_elsewhere(index):
            if stretches and stretches[-1][1] == old:
                stretches[-1][1] = version.blob
            else:
                stretches.append([old, version.blob])
        conflicts = []
        for old, new in stretches:
            text, more = merge(self.text(old), text, self.text(new), board=self._board, resolve=resolve)
            conflicts += more
        return Merged(text, conflicts)
