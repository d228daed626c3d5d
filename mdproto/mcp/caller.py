"""Who a tool call is from. It is settled by how the server was started, never by the call."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from mdproto.errors import Problem
from mdproto.project.actor import Actor, resolve
from mdproto.project.history import History
from mdproto.project.language import language_at
from mdproto.project.project import Project
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import readable_files
from mdproto.protocol.findings import Finding
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.vocabulary import Lang


class Caller:
    """Made afresh for each call, so that nothing is remembered between two."""

    def __init__(self, folder: Path, as_role: str | None) -> None:
        self._folder, self._as_role = folder, as_role

    @cached_property
    def project(self) -> Project:
        return Project.of_caller(self._folder)

    @cached_property
    def actor(self) -> Actor:
        # An override is for one commit. A server's environment would apply it to every call.
        return resolve(self.project, self._as_role)._replace(override=None)

    @property
    def is_read_only(self) -> bool:
        with suppress(Problem):
            return bool(self.actor.run and self.actor.run.rights == "read-only")
        return False  # no project, which each call will report

    @property
    def verbs(self) -> Verbs:
        return Verbs(self.project, self.actor)

    @cached_property
    def files(self) -> Snapshot:
        return readable_files(self.project)

    @property
    def history(self) -> History:
        return History(self.project, self.files.layout).at(self.project.home.repo.head())

    @cached_property
    def lang(self) -> Lang:
        return language_at(self._folder)

    def as_json(self, findings: list[Finding]) -> list[dict[str, Any]]:
        return [finding.as_json(self.lang) for finding in findings]
