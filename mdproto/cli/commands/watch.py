from __future__ import annotations

import time
from typing import TYPE_CHECKING

import click

from mdproto.cli.options import as_option, json_option
from mdproto.cli.output import findings_json, say, say_findings, say_json
from mdproto.protocol.findings import errors
from mdproto.wording import saves as words

if TYPE_CHECKING:
    from mdproto.project.saves.watch import WatchReport

_QUIET = 0.2


@click.command("watch")
@as_option
@json_option
@click.option("--poll", is_flag=True, help="Look twice a second, on a mount that sends no events.")
def command(as_role: str | None, as_json: bool, poll: bool) -> None:
    """Judge each save, and restore what a save from an old buffer would lose."""
    from mdproto.project.actor import resolve
    from mdproto.project.project import Project
    from mdproto.project.saves.watch import verdicts
    from mdproto.project.verbs.transaction import require_role
    from mdproto.project.watcher import POLL_SECONDS

    project = Project.checkout_of_caller()
    files, actor = project.working(), resolve(project, as_role)
    if not files.has_board:
        raise project.no_board()
    for role in actor.roles:
        require_role(files, role)
    for verdict in verdicts(project, files.layout, actor, _QUIET, POLL_SECONDS if poll else None):
        (_as_json if as_json else _as_text)(verdict)


def _as_json(verdict: WatchReport) -> None:
    findings, problem = findings_json(verdict.findings), verdict.problem
    said = {"ok": _is_ok(verdict), "findings": findings, "paths": verdict.paths, "head": verdict.head}
    restored = [
        {"path": r.path, "message": r.message, "backup": str(r.backup), "conflicts": sorted(r.conflict_tasks)}
        for r in verdict.restorations
    ]
    error = {"error": problem.message, "fix": problem.fix} if problem else {}
    say_json({"event": verdict.event, **said, "restored": restored, **error})


def _as_text(verdict: WatchReport) -> None:
    sentence = {"watching": words.WATCHING, "save": words.SAVED, "head": words.HEAD_MOVED}[verdict.event]
    line = sentence(
        paths=", ".join(verdict.paths),
        commit=verdict.head[:7] if verdict.head else words.UNBORN(),
        verdict=words.OK() if _is_ok(verdict) else words.NOT_OK(),
    )
    say(f"{time.strftime('%H:%M:%S')} {line}")
    for restoration in verdict.restorations:
        say(restoration.message)
    say_findings(verdict.findings)
    if verdict.problem:
        say(words.PROBLEM(cause=verdict.problem.message, fix=verdict.problem.fix))


def _is_ok(verdict: WatchReport) -> bool:
    return not verdict.problem and not errors(verdict.findings)
