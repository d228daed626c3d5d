"""Judging each save as it happens. Nothing is committed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Literal, NamedTuple

from mdproto.errors import Busy, Problem
from mdproto.project.actor import Actor
from mdproto.project.check.working import check_working
from mdproto.project.follower import RESCAN_SECONDS, Follower, Reading
from mdproto.project.project import Project
from mdproto.project.saves.commit import unfinished
from mdproto.project.saves.stale import Restoration, StaleGuard
from mdproto.project.write.writer import Writer, write
from mdproto.protocol.findings import Finding
from mdproto.protocol.vocabulary import Layout

_RETRY_SECONDS = 1.0


class WatchReport(NamedTuple):
    event: Literal["watching", "save", "head"]  # `head`: a commit or a checkout, with no save of anybody's
    paths: list[str]  # what changed on disk since the last verdict
    head: str | None
    findings: list[Finding]
    problem: Problem | None
    restorations: list[Restoration]


def verdicts(project: Project, layout: Layout, actor: Actor, quiet: float, poll: float | None) -> Iterator[WatchReport]:
    """Yield a verdict on each save. The first is on the files as they are, and means that the watch is ready."""
    with closing(Follower(project, layout, quiet, poll=poll)) as follower:
        judge, timeout = _Judge(project, actor, follower), 0.0
        while True:
            reading, timeout = follower.next(timeout), RESCAN_SECONDS
            if not reading:
                continue  # still being written, which has woken the follower again
            try:
                if verdict := write(project, partial(judge.look, reading), patience=0):
                    yield verdict
            except Busy:
                timeout = _RETRY_SECONDS


class _Judge:
    def __init__(self, project: Project, actor: Actor, follower: Follower) -> None:
        self._project, self._actor, self._follower = project, actor, follower
        self._guard = StaleGuard(project)
        self._last: Reading | None = None
        self._head: str | None = None

    def look(self, reading: Reading, writer: Writer) -> WatchReport | None:
        project, last = self._project, self._last
        if not reading.same_as(self._follower.read()):
            return None  # written again while we waited for the lock, which has woken the follower
        if last and reading.same_as(last) and writer.head == self._head:
            return None
        restorations = [] if project.run_context or reading.problem else self._guard.reconcile(writer, reading.files)
        if restorations:
            reading = self._follower.read()
        changed = reading.files.changed_paths(last.files) if last else []
        paths = sorted({*changed, *(restoration.path for restoration in restorations)})
        pending = reading.files.changed_paths(writer.before)
        by_git = writer.head != self._head and not set(paths) & set(pending) and not restorations
        self._last, self._head = reading, writer.head
        event: Literal["watching", "save", "head"] = "watching" if not last else "head" if by_git else "save"
        findings, problem = self._findings(writer, reading)
        return WatchReport(event, paths, writer.head, findings, problem, restorations)

    def _findings(self, writer: Writer, reading: Reading) -> tuple[list[Finding], Problem | None]:
        if reading.problem:
            return [], reading.problem
        project, files = self._project, reading.files
        before = project.run_context.base() if project.run_context else writer.before
        # What a file lacks by being cut short is not worth a finding each.
        cut = unfinished(before, files)
        if not files.has_board:
            return cut, None if cut else project.no_board()
        try:
            found = check_working(project, self._actor)
        except Problem as problem:
            return cut, problem
        short = {finding.path for finding in cut}
        return [*cut, *(f for f in found if f.path not in short)], None
