"""Arguments and options that several commands share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from mdproto.protocol.states import State


class CompletedType(click.types.StringParamType):
    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem[str]]:
        from mdproto.cli.completing import complete

        return complete(self.name, incomplete)


class StateType(CompletedType):
    name = "state"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> State:
        from mdproto.protocol.states import State
        from mdproto.protocol.vocabulary import STATES, fold, nearest_state

        if state := STATES.get(fold(value)):
            return state
        from mdproto.wording import command_line as words

        near = nearest_state(value)
        cause = words.NEAREST_STATE if near else words.NOT_A_STATE
        raise click.BadParameter(cause(typed=value, near=near, known=", ".join(State)), ctx, param)


class TaskType(CompletedType):
    name = "id"


class RoleType(CompletedType):
    name = "role"


class RemoteType(click.types.StringParamType):
    name = "name"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if not value.strip():  # a script's unset variable must not turn into a local write
            from mdproto.wording import command_line as words

            raise click.BadParameter(words.EMPTY_REMOTE(), ctx, param)
        return str(value)


STATE, TASK, ROLE, REMOTE = StateType(), TaskType(), RoleType(), RemoteType()

task_argument = click.argument("task", metavar="ID", type=TASK)
as_option = click.option("--as", "as_role", type=ROLE, help="Who is writing. Default: MDPROTO_ROLE, then git config.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
remote_option = click.option("--remote", type=REMOTE, help="Go through this git remote, such as origin.")
