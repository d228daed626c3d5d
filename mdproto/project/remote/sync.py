"""Keeping a checkout up with its remote, for a command that waits. It never pushes."""

from __future__ import annotations

import time
from collections.abc import Callable

from mdproto.errors import Busy, Problem
from mdproto.project import settings
from mdproto.project.project import Project
from mdproto.project.remote.connection import connect
from mdproto.project.write.writer import write
from mdproto.protocol.snapshot import Snapshot


class RemoteFollower:
    def __init__(self, project: Project, name: str, complain: Callable[[Problem], None]) -> None:
        self._project, self._connection, self._complain = project, connect(project, name), complain
        self._said = ""
        self.due = 0.0  # of the next fetch

    def sync(self) -> None:
        """Fetch and fast-forward. A passing error is reported once, and a refused login is raised."""
        project, connection, repo = self._project, self._connection, self._project.repo
        try:
            connection.fetch()
            head = repo.head()
            if head and connection.tip and head != connection.tip and repo.is_ancestor(head, connection.tip):
                write(project, lambda writer: None)
            self._said = ""
        except Busy as trouble:
            if trouble.message != self._said:
                self._complain(trouble)
            self._said = trouble.message
        self.due = time.monotonic() + settings.load(project.committed(repo.head()), None).sync_interval

    def ahead(self) -> Snapshot | None:
        """The remote's files, while they have something that could not be pulled."""
        tip, head = self._connection.tip, self._project.repo.head()
        if not tip or tip == head or (head and self._project.repo.is_ancestor(tip, head)):
            return None
        return self._project.committed(tip)
