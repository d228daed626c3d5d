"""A group whose commands are the modules of a package, each imported only when it is called."""

from __future__ import annotations

import importlib
import os
from typing import Any

import click


class LazyGroup(click.Group):
    def __init__(self, name: str, package: str, **attributes: Any) -> None:
        super().__init__(name, **attributes)
        self.package = package

    def _modules(self) -> dict[str, str]:
        names = os.listdir(importlib.import_module(self.package).__path__[0])
        stems = (name.removesuffix(".py") for name in names if name[0].isalpha())
        # `import_` is the command `import`.
        return {stem.rstrip("_").replace("_", "-"): stem for stem in stems}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = self._modules().get(cmd_name)
        return importlib.import_module(f"{self.package}.{module}").command if module else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self._modules() and not ctx.resilient_parsing and not args[0].startswith("-"):
            from mdproto.protocol.vocabulary import nearest

            near = nearest(args[0], self._modules())
            ctx.fail(f"No such command {args[0]!r}." + (f" Did you mean {near!r}?" if near else ""))
        return super().resolve_command(ctx, args)
