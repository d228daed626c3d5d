"""The tool for each row of the table of verbs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from mdproto.mcp.caller import Caller
from mdproto.mcp.registry import Tool, make_tool
from mdproto.mcp.tools import MOST_ROWS, read_state
from mdproto.project.verbs.table import VERBS, Arg, Verb
from mdproto.supervisor.perform import perform


def verb_tools() -> Iterator[Tool]:
    for name, verb in VERBS.items():
        if verb.tool:
            fields = {_name(arg): _field(arg) for arg in verb.args}
            yield make_tool(f"{verb.group}_{name}" if verb.group else name, verb.tool, partial(_call, verb), fields)


def _name(arg: Arg) -> str:
    return arg.tool_name or arg.key


def _field(arg: Arg) -> tuple[Any, Any]:
    """Its type, and its default."""
    about = Field(description=arg.tool_help or None, pattern=r"^[^\x00]*$" if arg.kind == "commit" else None)
    if arg.many:
        return Annotated[tuple[str, ...], about], ()
    return Annotated[str, about], ... if arg.required else ""


def _call(verb: Verb, caller: Caller, /, **given: Any) -> dict[str, Any]:
    values = {arg.name: given[_name(arg)] for arg in verb.args}
    values |= {arg.name: read_state(values[arg.name]) for arg in verb.args if arg.kind == "state"}
    done = perform(verb, caller.verbs, values)
    findings = caller.as_json(done.warnings)
    result = {"ok": True, "summary": done.summary, "id": done.task, "commit": done.commit, "findings": findings}
    if verb.hands_in_work:
        result["uncommitted"] = caller.verbs.uncommitted_code()[:MOST_ROWS]
    return result
