"""Arguments and options that several commands share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from mdproto.protocol.states import State


class StateType(click.ParamType):  # type: ignore[type-arg]
    name = "state"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> State:
        from mdproto.protocol.states import State
        from mdproto.protocol.vocabulary import STATES, fold, nearest_state

        if state := STATES.get(fold(value)):
            return state
        near = nearest_state(value)
        hint = f"Did you mean {near}? " if near else ""
        raise click.BadParameter(f"{value!r} is not a state. {hint}The states: {', '.join(State)}.", ctx, param)


class TaskType(click.types.StringParamType):
    name = "id"


class RoleType(click.types.StringParamType):
    name = "role"


STATE, TASK, ROLE = StateType(), TaskType(), RoleType()

task_argument = click.argument("task", metavar="ID", type=TASK)
as_option = click.option("--as", "as_role", type=ROLE, help="Who is writing. Default: MDPROTO_ROLE, then git config.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
reason_option = click.option("--reason", required=True, help="Why. It is written on the task.")
