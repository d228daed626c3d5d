"""Following a checkout from save to save, for `watch` and `wait`."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mdproto.errors import Problem
from mdproto.project.project import Project
from mdproto.project.watcher import Watcher, project_folders
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.vocabulary import Layout
from mdproto.wording.records import CHECK_THE_RIGHTS

RESCAN_SECONDS = 30.0  # in case an event was lost


class Reading(NamedTuple):
    files: Snapshot
    problem: Problem | None = None  # why the files could not be read

    def same_as(self, other: Reading) -> bool:
        return self.files.files == other.files.files and str(self.problem) == str(other.problem)


class Follower:
    def __init__(
        self, project: Project, layout: Layout, quiet: float, *, poll: float | None = None, also: Iterable[Path] = ()
    ) -> None:
        self._project, self._layout, self._quiet, self._also = project, layout, quiet, list(also)
        self._woken = threading.Event()
        self._watcher = Watcher(self._woken.set, poll=poll)
        self._arm()

    def close(self) -> None:
        self._watcher.close()

    def next(self, timeout: float = RESCAN_SECONDS) -> Reading | None:
        """Wait for a change and then for quiet, at most for `timeout`, and return the files.

        Returns None if they were still changing at the timeout.
        """
        deadline = time.monotonic() + timeout
        self._woken.wait(timeout)
        last = self.read()
        while True:
            time.sleep(self._quiet)
            self._woken.clear()
            self._arm()
            previous, last = last, self.read()
            if last.same_as(previous):
                return last
            if time.monotonic() >= deadline:
                self._woken.set()
                return None

    def read(self) -> Reading:
        self._layout = (not self._project.away_from and self._project.layout_on_disk()) or self._layout
        try:
            return Reading(self._project.working(self._layout))
        except Problem as problem:
            return Reading(Snapshot({}, self._layout), problem)
        except OSError as error:
            return Reading(Snapshot({}, self._layout), Problem(str(error), CHECK_THE_RIGHTS()))

    def _arm(self) -> None:
        project, ref = self._project, self._project.away_from
        board = [(project.repo.common_dir / ref).parent] if ref else []
        self._watcher.watch([*project_folders(project, self._layout), *board, *self._also])
