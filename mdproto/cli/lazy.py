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
        is_known = name in self._modules() or name in self.list_commands(ctx)
        if not (is_known or ctx.resilient_parsing or name.startswith("-")):
            from mdproto.protocol.vocabulary import nearest
            from mdproto.wording import command_line as words

            near = nearest(name, self.list_commands(ctx))
            ctx.fail((words.NEAREST_COMMAND if near else words.NO_COMMAND)(name=name, near=near))
        return super().resolve_command(ctx, args)
