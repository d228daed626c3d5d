"""The routes."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from mdproto import wording
from mdproto.errors import Problem
from mdproto.project.actor import Actor
from mdproto.project.language import language
from mdproto.project.project import Project
from mdproto.project.setting_values import setting_word
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done
from mdproto.protocol.fields import task_id
from mdproto.protocol.findings import ERROR, WARNING
from mdproto.protocol.task import Task
from mdproto.protocol.verbs import NoSuchTask
from mdproto.protocol.vocabulary import Lang
from mdproto.supervisor.landing import review_warnings
from mdproto.supervisor.records.run_records import Manifest
from mdproto.web import actions, runs
from mdproto.web.agents import Agents
from mdproto.web.details import details, submitted_diff
from mdproto.web.events import Events
from mdproto.web.mirror import Mirror, View
from mdproto.wording import servers as words
from mdproto.wording.approving import LEFT

STATIC = Path(__file__).parent / "static"
LARGEST_BODY = 1024 * 1024
_MOST_FINDINGS = 100
_LANGS: dict[str | None, Lang] = {"zh": "zh", "en": "en"}


class Routes:
    def __init__(self, mirror: Mirror, agents: Agents, events: Events, actor: Actor) -> None:
        self.mirror, self.agents, self.events, self.actor = mirror, agents, events, actor
        self.project = mirror.project

    def application(self) -> ASGIApp:
        routes = [
            Route("/", lambda _: FileResponse(STATIC / "index.html")),
            Route("/events", self.stream),
            Route("/api/board", self.board),
            Route("/api/agents", lambda _: _json(self.agents.json)),
            Route("/api/tasks/{id}", self.task),
            Route("/api/tasks/{id}/diff", self.diff),
            Route("/api/runs/{run}/output", lambda request: _json(runs.output(self.project, self.run(request)))),
            Route("/api/runs/{run}/diff", lambda request: _json(runs.changes(self.project, self.run(request)))),
            Route("/api/verbs", lambda _: _json(actions.described())),
            Route("/api/verbs/{verb}", self.verb, methods=["POST"]),
            Route("/api/warnings", self.warnings),
            Route("/api/approve", self.approve, methods=["POST"]),
            Mount("/static", StaticFiles(directory=STATIC)),
        ]
        handlers = dict.fromkeys((Problem, OSError, HTTPException), self.refusal)
        app = Starlette(routes=routes, exception_handlers=handlers)

        async def in_the_readers_language(scope: Scope, receive: Receive, send: Send) -> None:
            with wording.speaking(self.lang(Request(scope))):
                await app(scope, receive, send)

        return in_the_readers_language

    def lang(self, request: Request) -> Lang:
        return _LANGS.get(request.query_params.get("lang")) or language(self.mirror.view.shown)

    def refusal(self, request: Request, error: Exception) -> Response:
        findings = [finding.as_json(self.lang(request)) for finding in getattr(error, "findings", ())]
        fix = ""
        if isinstance(error, HTTPException):
            status, message = error.status_code, error.detail
        elif isinstance(error, Problem):
            status = 404 if isinstance(error, NoSuchTask) else 409 if error.exit_code == 1 else 400
            message, fix = error.message, error.fix
        else:
            status, message = 500, str(error)
        return _json({"ok": False, "error": message, "fix": fix, "findings": findings}, status)

    async def stream(self, request: Request) -> Response:
        # A browser that reconnects keeps the address, and says in this header how far it had got.
        since = request.headers.get("last-event-id") or request.query_params.get("since")
        return StreamingResponse(self.events.stream(_number(since, self.events.last)), media_type="text/event-stream")

    def board(self, request: Request) -> Response:
        view, since, lang = self.mirror.view, _number(request.query_params.get("since"), 0), self.lang(request)
        since = since if since <= view.revision else 0
        files, problem = view.shown, view.problem
        findings = [finding.as_json(lang) for finding in view.findings[:_MOST_FINDINGS]]
        counts = Counter(finding.severity for finding in view.findings)
        return _json(
            {
                "revision": view.revision,
                "name": self.project.root.name,
                "lang": _LANGS.get((setting_word(files, "lang") or "").lower()),
                "acting_as": [files.spell(role) for role in self.actor.roles],
                "project_status": view.files.project_status,
                "roles": [{"name": card.role, "stop_now": card.stop_now} for card in files.cards],
                "problem": problem and {"message": problem.message, "fix": problem.fix},
                "findings": findings,
                "finding_counts": {severity: counts[severity] for severity in (ERROR, WARNING)},
                "last_good": bool(
                    problem or files is not view.files or any(r.json["invalid"] for r in view.rows.values())
                ),
                **view.handed_in,
                "tasks": [row.json for row in view.rows.values() if row.revision > since],
                "order": list(view.rows) if view.order_revision > since else None,
            }
        )

    def task(self, request: Request) -> Response:
        view = self.mirror.view
        task = _task(view, request)
        project = Project(self.project.repo)  # a Project keeps a cache, so each thread has its own
        warnings = [
            finding.as_json(self.lang(request)) for finding in review_warnings.of_tasks(project, view.shown, [task])
        ]
        found = details(project, view.shown, task, self.mirror.history) | runs.of_task(project, task)
        return _json(found | {"warnings": warnings})

    def diff(self, request: Request) -> Response:
        view = self.mirror.view
        return _json(submitted_diff(Project(self.project.repo), view.shown, _task(view, request), self.mirror.history))

    def warnings(self, request: Request) -> Response:
        found = review_warnings.of_board(Project(self.project.repo), self.mirror.view.shown)
        return _json([finding.as_json(self.lang(request)) for finding in found])

    def run(self, request: Request) -> Manifest:
        if not (manifest := runs.find(self.project, request.path_params["run"])):
            raise HTTPException(404, words.NO_RUN())
        return manifest

    async def verb(self, request: Request) -> Response:
        name = request.path_params["verb"]
        if name not in actions.pages():
            raise HTTPException(404, words.NO_VERB(known=", ".join(actions.pages())))
        fields = await _fields(request)
        # A Project keeps a cache, so each thread has its own.
        done = await run_in_threadpool(actions.perform, Verbs(Project(self.project.repo), self.actor), name, fields)
        return await self.result(request, done)

    async def approve(self, request: Request) -> Response:
        verbs = Verbs(Project(self.project.repo), self.actor)
        done, left = await run_in_threadpool(actions.approve_shown, verbs, await _fields(request))
        skipped = [
            {"id": task, "commit": commit or None, "why": why, "message": LEFT[why](task=task, commit=commit)}
            for task, why, commit in left
        ]
        return await self.result(request, done._replace(task=None), ids=done.tasks, skipped=skipped)

    async def result(self, request: Request, done: Done, **more: object) -> Response:
        await run_in_threadpool(self.mirror.refresh)
        findings = [finding.as_json(self.lang(request)) for finding in done.warnings]
        return _json(
            {"ok": True, "id": done.task, "commit": done.commit, "summary": done.summary, "findings": findings} | more
        )


def _json(value: object, status: int = 200) -> Response:
    # A file's bytes that are not UTF-8 are kept as surrogates, which cannot be sent.
    body = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    return Response(body, status, media_type="application/json")


def _number(typed: str | None, default: int) -> int:
    if typed and not (typed.isdecimal() and len(typed) < 20):
        raise Problem(words.BAD_SINCE(), words.GIVE_THE_LAST_ID())
    return int(typed) if typed else default


def _task(view: View, request: Request) -> Task:
    key = task_id(request.path_params["id"])
    if not (task := view.shown.find(key)):
        raise NoSuchTask(view.shown, key)
    return task


async def _fields(request: Request) -> dict[str, Any]:
    # No HTML form can send this type.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, words.NOT_JSON())
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise HTTPException(413, words.TOO_LARGE())
    try:
        fields = json.loads(body or b"{}")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Problem(words.NOT_AN_OBJECT(), words.SEND_FIELDS())
    return fields
