from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mdproto.cli.options import ROLE, as_option, json_option
from mdproto.cli.output import say, say_json, table
from mdproto.errors import Problem
from mdproto.protocol.text import one_line
from mdproto.wording import tickets as words
from mdproto.wording.findings import WITH_FIX

if TYPE_CHECKING:
    from mdproto.housekeeping.importing import Imported


@click.command("import")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--owner", required=True, type=ROLE, help="The role that gets the tasks.")
@click.option("--dry-run", is_flag=True, help="Show the reading, and change nothing.")
@as_option
@json_option
def command(folder: Path, owner: str, dry_run: bool, as_role: str | None, as_json: bool) -> int:
    """Turn a folder of ticket files into tasks (PM)."""
    from mdproto.housekeeping.importing import import_tickets
    from mdproto.project.actor import resolve
    from mdproto.project.project import Project

    project = Project.of_caller()
    result = import_tickets(project, resolve(project, as_role), folder, owner, dry_run=dry_run)
    report = _report(result)
    if as_json:
        say_json(report)
    else:
        _print(result, report)
    return 0 if report["ok"] else Problem.exit_code


def _report(result: Imported) -> dict[str, Any]:
    from mdproto.project.views.tasks import task_row

    files = result.after
    problems = [
        {"ticket": name, "line": doubt.line, "message": doubt.cause, "fix": doubt.fix, "imported": name in result.added}
        for name, doubt in result.doubts
    ]
    return {
        "ok": all(problem["imported"] for problem in problems),
        "tasks": [{"ticket": name} | task_row(files, files.board[task]) for name, task in result.added.items()],
        "already_imported": result.known,
        "problems": problems,
        "ignored": result.ignored,
        "commit": result.commit,
    }


def _print(result: Imported, report: dict[str, Any]) -> None:
    rows = [
        (row["id"], result.after.board[row["id"]].status_word, row["ticket"], one_line(row["title"], 40), _needs(row))
        for row in report["tasks"]
    ]
    if rows:
        say(table(rows))
    for problem in report["problems"]:
        place = f"{one_line(str(result.folder / problem['ticket']))}:{problem['line']}"
        outcome = words.FIELD_DROPPED if problem["imported"] else words.NOT_IMPORTED
        say(WITH_FIX(cause=outcome(place=place, cause=problem["message"]), fix=problem["fix"]), err=True)
    if result.ignored:
        say(words.NOT_TICKETS(files=one_line(", ".join(result.ignored), 400)))
    if not rows:
        summary = words.NOTHING_TO_IMPORT()
    elif result.commit:
        summary = words.IMPORTED(count=len(rows), commit=result.commit[:7])
    else:
        summary = words.WOULD_IMPORT(count=len(rows))
    say(
        words.TOTAL_WITH_EARLIER(summary=summary, count=len(result.known))
        if result.known
        else words.TOTAL(summary=summary)
    )


def _needs(row: dict[str, Any]) -> str:
    return "; ".join(f"{key}: {', '.join(row[key])}" for key in ("after", "files") if row[key])
