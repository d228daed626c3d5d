"""The language server: it tracks the open buffers, schedules their checks, and routes each request."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from mdproto import __version__, wording
from mdproto.errors import Problem
from mdproto.lsp import completion, diagnostics, navigation
from mdproto.lsp.buffer import Buffer
from mdproto.lsp.documents import Draft, ProjectFiles, locate
from mdproto.lsp.view import View
from mdproto.project.language import language_at

_AFTER_A_KEY = 0.003  # long enough for keystrokes that are already waiting to be read first
_AFTER_A_PAUSE = 0.5
_BETWEEN_LOOKS = 1.0  # for commits and saves made outside the editor


class Document(NamedTuple):
    project_files: ProjectFiles
    path: str


class Server(LanguageServer):
    def __init__(self, as_role: str | None) -> None:
        # pygls applies a partial change by lines that it counts differently from editors.
        super().__init__("mdproto", __version__, types.TextDocumentSyncKind.Full)
        self._as_role = as_role
        self._documents: dict[str, Document] = {}  # by URI; protocol files only
        self._timers: dict[ProjectFiles, asyncio.TimerHandle] = {}
        self._published: dict[str, object] = {}

    def opened(self, uri: str) -> None:
        file = to_fs_path(uri)
        if not file or not (place := locate(Path(file))):
            return
        project, path = place
        projects = (document.project_files for document in self._documents.values())
        project_files = next((d for d in projects if d.project.root == project.root), None) or ProjectFiles(
            project, self._as_role
        )
        self._documents[uri] = Document(project_files, path)
        self._schedule(project_files, 0, self._reread)

    def changed(self, uri: str) -> None:
        if document := self._documents.get(uri):
            self._schedule(document.project_files, _AFTER_A_KEY, self._glance)

    def saved(self, uri: str) -> None:
        if document := self._documents.get(uri):
            document.project_files.level_with_disk(document.path)
            self._schedule(document.project_files, 0, self._reread)
        else:
            self.opened(uri)  # it may have become part of a project since

    def closed(self, uri: str) -> None:
        if document := self._documents.pop(uri, None):
            self._published.pop(uri, None)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            document.project_files.level_with_disk(document.path)
            self._schedule(document.project_files, 0, self._reread)

    def stop_looking(self) -> None:
        while self._timers:
            self._timers.popitem()[1].cancel()

    def _schedule(
        self, project_files: ProjectFiles, delay: float, step: Callable[..., None], *arguments: object
    ) -> None:
        if timer := self._timers.pop(project_files, None):
            timer.cancel()
        if any(document.project_files is project_files for document in self._documents.values()):
            self._timers[project_files] = asyncio.get_running_loop().call_later(delay, step, project_files, *arguments)

    def _glance(self, project_files: ProjectFiles) -> None:
        self._schedule(project_files, _AFTER_A_PAUSE, self._reread)
        self._publish(project_files, thorough=False)

    def _reread(self, project_files: ProjectFiles, last: object = None) -> None:
        stamp = project_files.stamp()
        self._schedule(project_files, _BETWEEN_LOOKS, self._reread, stamp)
        if stamp != last:
            self._publish(project_files, thorough=True)

    def _publish(self, project_files: ProjectFiles, *, thorough: bool) -> None:
        buffers = self._buffers(project_files)
        with wording.speaking(language_at(project_files.project.root)):
            try:
                draft = self._draft(project_files)
                findings = project_files.findings(draft, thorough=thorough)
                found = [diagnostics.of_findings(View(draft, buffer), findings) for buffer in buffers]
            except (Problem, OSError) as error:
                problem = error if isinstance(error, Problem) else Problem(str(error))
                found = [[diagnostics.of_problem(buffer, problem)] for buffer in buffers]
        for buffer, underlines in zip(buffers, found, strict=True):
            version = self.workspace.get_text_document(buffer.uri).version
            if self._published.get(buffer.uri) != (version, underlines):
                self._published[buffer.uri] = version, underlines
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(buffer.uri, underlines, version))

    def _buffer(self, uri: str) -> Buffer:
        document = self.workspace.get_text_document(uri)
        return Buffer(uri, self._documents[uri].path, document.source, self.workspace.position_codec)

    def _buffers(self, project_files: ProjectFiles) -> list[Buffer]:
        return [
            self._buffer(uri) for uri, document in self._documents.items() if document.project_files is project_files
        ]

    def _draft(self, project_files: ProjectFiles) -> Draft:
        return project_files.draft({buffer.path: buffer.text for buffer in self._buffers(project_files)})

    def answer(self, method: str, respond: Callable[[View, Any], object], options: object = None) -> None:
        """Other markdown gets no answer. Nor does a project that cannot be read, whose diagnostics say why."""

        def handle(params: Any) -> object:
            uri = params.text_document.uri
            with suppress(Problem, OSError):
                if uri in self._documents:
                    project_files = self._documents[uri].project_files
                    with wording.speaking(language_at(project_files.project.root)):
                        view = View(self._draft(project_files), self._buffer(uri))
                        return respond(view, params) if view.is_readable else None
            return None

        self.feature(method, options)(handle)

    def code_actions(self, view: View, params: types.CodeActionParams) -> list[types.CodeAction]:
        findings = self._documents[view.buffer.uri].project_files.findings(view.draft, thorough=False)
        return diagnostics.code_actions(view, findings, params)

    def definition(self, view: View, params: types.DefinitionParams) -> types.Location | None:
        def buffer_of(path: str) -> Buffer:
            is_open = (b for b in self._buffers(self._documents[view.buffer.uri].project_files) if b.path == path)
            uri = (view.draft.project.root / path).as_uri()
            return next(is_open, None) or Buffer(uri, path, view.files.files[path], self.workspace.position_codec)

        return navigation.definition(view, params.position, buffer_of)


def serve(as_role: str | None) -> None:
    server = Server(as_role)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(lambda params: server.opened(params.text_document.uri))
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(lambda params: server.changed(params.text_document.uri))
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(lambda params: server.saved(params.text_document.uri))
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(lambda params: server.closed(params.text_document.uri))
    for ending in (types.SHUTDOWN, types.EXIT):
        server.feature(ending)(lambda *_: server.stop_looking())
    triggers = types.CompletionOptions(trigger_characters=completion.TRIGGERS)
    server.answer(types.TEXT_DOCUMENT_COMPLETION, lambda view, at: completion.complete(view, at.position), triggers)
    server.answer(
        types.TEXT_DOCUMENT_CODE_ACTION, server.code_actions, types.CodeActionOptions(diagnostics.ACTION_KINDS)
    )
    server.answer(types.TEXT_DOCUMENT_HOVER, lambda view, at: navigation.hover(view, at.position))
    server.answer(types.TEXT_DOCUMENT_DEFINITION, server.definition)
    server.answer(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, lambda view, _: navigation.outline(view))
    # pygls closes the stream that it is given.
    with open(sys.stdout.fileno(), "wb", closefd=False) as wire:
        server.start_io(stdout=wire)
