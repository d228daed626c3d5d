"""A set of tools, and the checking of their arguments. A tool is mutating unless it says that it is read-only."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from mdproto.errors import Problem
from mdproto.mcp.caller import Caller
from mdproto.wording import servers as words

F = TypeVar("F", bound=Callable[..., object])

_LONGEST_TEXT = 20_000


class Tool(NamedTuple):
    name: str
    description: str
    function: Callable[..., Any]
    arguments: type[BaseModel]
    read_only: bool

    def input_schema(self) -> dict[str, Any]:
        """Without the titles and limits that a model would pay for on every turn."""
        schema = self.arguments.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            part.pop("title", None)
            part.pop("maxLength", None)
        return schema

    def run(self, caller: Caller, arguments: Mapping[str, Any]) -> Any:
        try:
            valid = self.arguments.model_validate(arguments)
        except ValidationError as error:
            faults = error.errors()[:10]
            causes = (words.IN_FIELD(field=".".join(map(str, bad["loc"])), cause=bad["msg"]) for bad in faults)
            known = ", ".join(self.arguments.model_fields)
            fix = words.TAKES if known else words.TAKES_NOTHING
            raise Problem("; ".join(causes), fix(tool=self.name, known=known)) from None
        return self.function(caller, **dict(valid))


def make_tool(
    name: str, description: str, function: Callable[..., Any], fields: dict[str, Any], *, read_only: bool = False
) -> Tool:
    """`fields`: the type and the default of each argument."""
    config = ConfigDict(extra="forbid", str_max_length=_LONGEST_TEXT)
    return Tool(name, description, function, create_model(name, __config__=config, **fields), read_only)


class Registry:
    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        self._tools = {tool.name: tool for tool in tools}

    def tool(self, *, read_only: bool = False) -> Callable[[F], F]:
        """The function takes a Caller first. Its name, docstring and other parameters are what the model sees."""

        def register(function: F) -> F:
            _, *parameters = inspect.signature(function, eval_str=True).parameters.values()
            fields: dict[str, Any] = {
                p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
            }
            name, description = function.__name__, " ".join((function.__doc__ or "").split())
            self._tools[name] = make_tool(name, description, function, fields, read_only=read_only)
            return function

        return register

    def offered(self, *, read_only: bool) -> list[Tool]:
        return [tool for tool in self._tools.values() if tool.read_only or not read_only]

    def find(self, name: str, *, read_only: bool) -> Tool:
        offered = {tool.name: tool for tool in self.offered(read_only=read_only)}
        if name not in offered:
            cause = words.READ_ONLY if name in self._tools else words.NO_TOOL
            raise Problem(cause(tool=name[:80]), words.USE_ONE_OF(known=", ".join(offered)))
        return offered[name]
