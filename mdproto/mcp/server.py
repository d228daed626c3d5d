"""The registry, served over stdio."""

from __future__ import annotations

import json
import os
import signal
from pathlib import Path
from typing import Any

import anyio
from anyio import to_thread
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from mdproto import __version__, wording
from mdproto.errors import Problem
from mdproto.mcp.caller import Caller
from mdproto.mcp.registry import Registry, Tool
from mdproto.mcp.tools import REGISTRY
from mdproto.mcp.verb_tools import verb_tools
from mdproto.protocol.text import printable
from mdproto.wording import servers as words
from mdproto.wording.command_line import CHECK_THE_PATH
from mdproto.wording.findings import WITH_FIX

INSTRUCTIONS = (
    "The task board that you share with a PM and other agents. Your role is fixed, and `status` names it. "
    "To work: `wait`, `task_claim`, `task_show`, do the task, commit with git, then `task_submit`. "
    "A refused call changes nothing, and says how to go on."
)


class Tools:
    def __init__(self, folder: Path, as_role: str | None, *, read_only: bool) -> None:
        self._folder, self._as_role = folder, as_role
        # A server that outlives its read-only run gains nothing by it.
        self._read_only = read_only or Caller(folder, as_role).is_read_only
        self._registry = Registry([*REGISTRY.offered(read_only=False), *verb_tools()])
        self._one_writer = anyio.CapacityLimiter(1)

    async def list(self, _context: object, _params: object) -> types.ListToolsResult:
        read_only = self._read_only or Caller(self._folder, self._as_role).is_read_only
        return types.ListToolsResult(tools=[_described(tool) for tool in self._registry.offered(read_only=read_only)])

    async def call(self, _context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        caller = Caller(self._folder, self._as_role)
        with wording.speaking(caller.lang):
            return await self._call(caller, params.name, params.arguments or {})

    async def _call(self, caller: Caller, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        try:
            tool = self._registry.find(name, read_only=self._read_only or caller.is_read_only)
            # A write runs to its end even if the client gives up on it. A `wait` holds up no other call.
            limiter = None if tool.read_only else self._one_writer
            found = await to_thread.run_sync(
                tool.run, caller, arguments, abandon_on_cancel=tool.read_only, limiter=limiter
            )
        except Problem as problem:
            return _refusal(caller, problem)
        except OSError as error:
            return _refusal(caller, Problem(str(error), CHECK_THE_PATH()))
        return _result(found)


def _described(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=False)
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.input_schema(), annotations=hints)


def _result(found: dict[str, Any], refusal: str = "") -> types.CallToolResult:
    as_json = printable(json.dumps(found, ensure_ascii=False))
    content = types.TextContent(text=printable(refusal) or as_json)
    return types.CallToolResult(content=[content], structured_content=json.loads(as_json), is_error=bool(refusal))


def _refusal(caller: Caller, problem: Problem) -> types.CallToolResult:
    findings = getattr(problem, "findings", [])
    lines = [finding.as_text(caller.lang) for finding in findings] or [WITH_FIX(cause=problem.message, fix=problem.fix)]
    if any(finding.rule == "no-role" for finding in findings):
        lines.append(words.SET_THE_ROLE())
    found = {"ok": False, "error": problem.message, "fix": problem.fix, "findings": caller.as_json(findings)}
    return _result(found, "\n".join(lines))


def make_server(folder: Path, as_role: str | None, *, read_only: bool) -> Server[Any]:
    tools = Tools(folder, as_role, read_only=read_only)
    return Server(
        "mdproto", version=__version__, instructions=INSTRUCTIONS, on_list_tools=tools.list, on_call_tool=tools.call
    )


def serve(folder: Path, as_role: str | None, *, read_only: bool) -> None:
    # Whoever calls is an agent, and so never the PM by default. Some clients hide the variables that say so.
    os.environ["AI_AGENT"] = os.environ.get("AI_AGENT") or "mcp"

    async def run() -> None:
        server = make_server(folder, as_role, read_only=read_only)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    # The SDK reads stdin in a thread that nothing can interrupt. A write cut short is finished by the next writer.
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    anyio.run(run)
