"""What every verb command has in common."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import click

from mdproto.cli.options import as_option, json_option, remote_option
from mdproto.cli.output import findings_json, say, say_findings, say_json
from mdproto.errors import Problem
from mdproto.project.actor import resolve
from mdproto.project.project import Project
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


def verb(name: str, *, prints_id: bool = False) -> Callable[[Callable[..., Done]], click.Command]:
    """Make a command of a function that takes `Verbs` first and returns what it did."""

    def decorate(function: Callable[..., Done]) -> click.Command:
        @wraps(function)
        def run(as_role: str | None, as_json: bool, remote: str | None, **arguments: Any) -> None:
            try:
                project = Project.of_caller()
                actor = resolve(project, as_role)
                act = partial(function, Verbs(project, actor), **arguments)
                if remote:
                    from mdproto.project.remote import retry

                    act = partial(retry.perform, project, remote, name, (actor.roles, arguments), act)
                done = act()
            except Problem as problem:
                if as_json:
                    findings = findings_json(getattr(problem, "findings", ()))
                    say_json({"ok": False, "error": problem.message, "fix": problem.fix, "findings": findings})
                raise
            if as_json:
                say_json({"ok": True, "id": done.task, "commit": done.commit, "findings": findings_json(done.warnings)})
                return
            say_findings(done.warnings, err=True)
            where = (
                f" ({done.commit[:7]})"
                if done.commit
                else " (the supervisor will admit it)" * bool(project.run_context)
            )
            say(str(done.task) if prints_id else done.summary + where)

        return click.command(name)(as_option(json_option(remote_option(run))))

    return decorate
