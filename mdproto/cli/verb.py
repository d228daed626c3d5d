"""The command for a row of the table of verbs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from mdproto.cli.options import ROLE, STATE, TASK, as_option, json_option, remote_option
from mdproto.cli.output import findings_json, say, say_findings, say_json
from mdproto.errors import Problem
from mdproto.project.actor import resolve
from mdproto.project.project import Project
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.table import VERBS, Arg
from mdproto.project.verbs.transaction import Done
from mdproto.supervisor.perform import perform
from mdproto.wording import transactions as words

_TYPES = {"task": TASK, "role": ROLE, "state": STATE}


def names(group: str) -> list[str]:
    return [name for name, verb in VERBS.items() if verb.help and verb.group == group]


def command(name: str) -> click.Command:
    def run(**given: Any) -> None:
        _run(name, **given)

    for add in reversed([as_option, json_option, remote_option, *map(_parameter, VERBS[name].args)]):
        add(run)
    return click.command(name, help=VERBS[name].help)(run)


def _key(arg: Arg) -> str:
    """The name that click gives its value."""
    return arg.name if arg.cli.startswith("--") or arg.kind == "task" else arg.cli.lower()


def _parameter(arg: Arg) -> Callable[[Any], object]:
    spelling, _, metavar = arg.cli.partition(" ")
    more: dict[str, Any] = {"type": _TYPES.get(arg.kind), "required": arg.required}
    if not spelling.startswith("--"):
        return click.argument(_key(arg), metavar=spelling if arg.kind == "task" else None, **more)
    if not (arg.required or arg.many or arg.kind in _TYPES):
        more["default"] = ""
    return click.option(spelling, _key(arg), multiple=arg.many, metavar=metavar or None, help=arg.help, **more)


def _run(name: str, as_role: str | None, as_json: bool, remote: str | None, **given: Any) -> None:
    verb = VERBS[name]
    try:
        project = Project.of_caller()
        verbs = Verbs(project, resolve(project, as_role))
        values = {arg.name: given[_key(arg)] for arg in verb.args}
        act = partial(perform, verb, verbs, values, partial(say, err=True))
        if remote:
            from mdproto.project.remote import retry

            # An unanswered push is stored under its arguments, and releases before `--seen` stored none for it.
            given = {key: value for key, value in given.items() if key != "seen" or value}
            done = retry.perform(project, remote, name, (verbs.actor.roles, given), act)
        else:
            done = act()
    except Problem as problem:
        if as_json:
            findings = findings_json(getattr(problem, "findings", ()))
            say_json({"ok": False, "error": problem.message, "fix": problem.fix, "findings": findings})
        raise
    if verb.hands_in_work and project.run_context and (left := verbs.uncommitted_code()):
        say(words.LEFT_OUT(paths=", ".join(left[:10])), err=True)
    if as_json:
        say_json({"ok": True, "id": done.task, "commit": done.commit, "findings": findings_json(done.warnings)})
    else:
        say_findings(done.warnings, err=True)
        say(str(done.task) if verb.prints_id else _summary(project, done))


def _summary(project: Project, done: Done) -> str:
    if done.commit:
        return f"{done.summary} ({done.commit[:7]})"
    return words.TO_BE_ADMITTED(summary=done.summary) if project.run_context else done.summary
