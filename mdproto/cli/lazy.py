"""A group of commands, each loaded only when it is called: the modules of a package, and rows of the table of verbs."""

from __future__ import annotations

import importlib
import os
from typing import Any

import click


class LazyGroup(click.Group):
    def __init__(self, name: str, package: str, **attributes: Any) -> None:
        super().__init__(name, **attributes)
        self.package = package

    @property
    def _path(self) -> str:
        """The words between `mdproto` and a command of this group."""
        return self.package.partition(".commands")[2].removeprefix(".")

    def _modules(self) -> dict[str, str]:
        names = os.listdir(importlib.import_module(self.package).__path__[0])
        stems = (name.removesuffix(".py") for name in names if name[0].isalpha())
        # `import_` is the command `import`.
        return {stem.rstrip("_").replace("_", "-"): stem for stem in stems}

    def list_commands(self, ctx: click.Context) -> list[str]:
        from mdproto.cli import verb

        return sorted([*self._modules(), *verb.names(self._path)])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if module := self._modules().get(cmd_name):
            found: click.Command = importlib.import_module(f"{self.package}.{module}").command
            return found
        from mdproto.cli import verb

        return verb.command(cmd_name) if cmd_name in verb.names(self._path) else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if not (name in self._modules() or ctx.resilient_parsing or name.startswith("-")):
            from mdproto.protocol.vocabulary import nearest

            if name not in (known := self.list_commands(ctx)):
                near = nearest(name, known)
                ctx.fail(f"No such command {name!r}." + (f" Did you mean {near!r}?" if near else ""))
        return super().resolve_command(ctx, args)
