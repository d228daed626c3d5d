"""Showing a usage error. Click has only English, so the commonest are worded here for a Chinese project."""

from __future__ import annotations

import click

from mdproto import wording
from mdproto.wording import command_line as words


def show(error: click.ClickException) -> None:
    is_help = isinstance(error, click.exceptions.NoArgsIsHelpError)
    if is_help or not isinstance(error, click.UsageError) or wording.language() != "zh":
        error.show()
        return
    if ctx := error.ctx:
        click.echo(
            words.USAGE(command=ctx.command_path, takes=" ".join(ctx.command.collect_usage_pieces(ctx))), err=True
        )
    click.echo(words.USAGE_ERROR(cause=_cause(error)), err=True)


def _cause(error: click.UsageError) -> str:
    if isinstance(error, click.NoSuchOption):
        near = next(iter(error.possibilities or ()), None)
        return (words.NEAREST_OPTION if near else words.NO_OPTION)(name=error.option_name, near=near)
    if isinstance(error, click.BadParameter) and error.param and error.ctx:
        name = error.param.get_error_hint(error.ctx)
        if isinstance(error, click.MissingParameter):
            return (words.MISSING_OPTION if isinstance(error.param, click.Option) else words.MISSING_ARGUMENT)(
                name=name
            )
        return words.INVALID_VALUE(name=name, cause=error.message)
    return error.format_message()
