"""Restoring what a save from an old buffer drops, such as a task that the page has just added."""

from __future__ import annotations

import sys
from functools import partial

from mdproto.errors import Problem
from mdproto.project.project import Project
from mdproto.project.saves.stale import Restoration, StaleGuard
from mdproto.project.write.writer import Writer, write
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.text import printable
from mdproto.supervisor.records.journal import Journal
from mdproto.web.mirror import View


class StaleSaves:
    def __init__(self, project: Project) -> None:
        self._project, self._guard = project, StaleGuard(project)
        self._seen: View | None = None

    def is_due(self, view: View) -> bool:
        """True for each new uncommitted save, and once more when the files match HEAD again."""
        seen = self._seen
        if self._project.run_context or view.problem:
            return False
        if not seen:
            return True
        is_new = view.files is not seen.files or view.committed is not seen.committed
        return is_new and any(each.files.changed_paths(each.committed) for each in (seen, view))

    def restore(self, view: View) -> bool:
        """Call it once `view` has stopped changing. Return False if nothing can be written now: it stays due."""
        try:
            restorations = write(self._project, partial(self._reconcile, view.files), patience=0)
        except (Problem, OSError):
            return False
        if restorations is not None:
            self._seen = view
        for each in restorations or ():
            print(printable(each.message), file=sys.stderr, flush=True)
            # The page hears of it through the journal, as it does when a supervisor restores the save.
            said = Journal(self._project).say
            said("stale-save", each.message, needs_pm=bool(each.conflict_tasks), backup=str(each.backup))
        return True

    def _reconcile(self, saved: Snapshot, writer: Writer) -> list[Restoration] | None:
        if self._project.working(saved.layout).files != saved.files:
            return None  # still being written
        return self._guard.reconcile(writer, saved)
