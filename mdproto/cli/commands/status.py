from collections.abc import Sequence
from typing import Any

import click

from mdproto.cli.options import json_option
from mdproto.cli.output import say, say_json, table
from mdproto.project.history import History
from mdproto.project.project import Project
from mdproto.project.transaction import readable_files
from mdproto.project.views import project_status
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.text import one_line
from mdproto.protocol.vocabulary import STATE_WORDS, word

_MOST_ROWS = 8


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Who is on what, what waits for the PM, and what is blocked."""
    project = Project.of_caller()
    files = readable_files(project)
    status = project_status(files, History(project, files.layout).at(project.repo.head()))
    if as_json:
        say_json(status)
        return
    counts = (f"{word(STATE_WORDS, state, files.lang)} {n}" for state, n in status["counts"].items() if n)
    say(f"{status['project_status']}  {' · '.join(counts) or 'no tasks yet'}")
    _section("Roles", [_role(files, role) for role in status["roles"]], most=None)
    review = [(task, "review", _title(files, task)) for task in status["submitted"]]
    _section("Waiting for the PM", review + [(q["id"], "question", q["text"]) for q in status["questions"]])
    blocked = [(b["id"], _title(files, b["id"]), b["reason"] or "no reason given") for b in status["blocked"]]
    _section("Blocked", blocked)
    _section("Unreadable (run `mdproto check`)", [(task, _title(files, task)) for task in status["unreadable"]])


def _title(files: Snapshot, task: str) -> str:
    return one_line(files.board[task].title, 30)


def _role(files: Snapshot, role: dict[str, Any]) -> tuple[str, str, str]:
    doing = ", ".join(f"{task} {_title(files, task)}" for task in role["working_on"][:2]) or "idle"
    queue = f"next: {', '.join(role['next'][:5])}" if role["next"] else ""
    return role["name"], doing, f"STOP_NOW: {role['stop_now']}" if role["stop_now"] else queue


def _section(title: str, rows: Sequence[Sequence[str]], most: int | None = _MOST_ROWS) -> None:
    if rows:
        say(f"\n{title}\n" + table([[one_line(cell, 200) for cell in row] for row in rows[:most]], "  "))
        if most and len(rows) > most:
            say(f"  and {len(rows) - most} more")
