import time
from itertools import islice
from typing import Any

import click

from mdproto.cli import amounts
from mdproto.cli.options import ROLE, TASK, json_option
from mdproto.cli.output import say, say_json, table
from mdproto.project.project import Project
from mdproto.protocol.fields import task_id
from mdproto.protocol.run_kinds import KINDS
from mdproto.protocol.text import as_drawn, one_line
from mdproto.protocol.vocabulary import role_key
from mdproto.wording import monitoring as words
from mdproto.wording import terms

_SHOWN = 20


@click.command("list")
@click.argument("task", metavar="[ID]", type=TASK, required=False)
@click.option("--role", type=ROLE, help="Only this role's runs.")
@click.option("--since", type=amounts.Moment(), help="Only runs that started since then: 8h, 22:30 or a date.")
@click.option("-n", "--limit", type=click.IntRange(min=0), help=f"0 is all. Default: {_SHOWN}, and all with --json.")
@json_option
def command(task: str | None, role: str | None, since: float | None, limit: int | None, as_json: bool) -> None:
    """List the runs, or one task's, the newest first."""
    from mdproto.supervisor.records import lookup, run_records

    project = lookup.home(Project.of_caller())
    matching = (
        manifest
        for manifest in run_records.manifests(project)
        if (not task or task_id(task) in manifest.tasks)
        and (not role or role_key(role) == role_key(manifest.role))
        and manifest.started >= (since or 0)
    )
    most = (limit if limit is not None or as_json else _SHOWN) or None
    rows = [lookup.row(project, manifest) for manifest in islice(matching, most)]
    if as_json:
        say_json(rows)
    elif rows:
        cells = [(run_records.short_id(row["id"]), *_cells(row), one_line(as_drawn(_outcome(row)), 60)) for row in rows]
        say(table([words.RUNS_HEADINGS().split("|"), *cells]))
        if next(matching, None):
            say(words.EARLIER_RUNS())
    else:
        say(words.NONE_MATCH() if task or role or since else words.NONE_ON_RECORD())


def _cells(row: dict[str, Any]) -> tuple[str, ...]:
    end = time.time() if row["outcome"] == "running" else row["ended"]
    length, cost = amounts.duration(end - row["started"]) if end else "", amounts.spent(row["cost"], row["tokens"])
    kind = terms.run_kind(row["kind"])
    return amounts.clock(row["started"]), ",".join(row["tasks"]), row["role"], kind, length, cost


def _outcome(row: dict[str, Any]) -> str:
    idle = KINDS[row["kind"]].writes_code and row["ended"] and not row["progress"]
    remarks = [
        terms.ending(row["outcome"]),
        words.NO_PROGRESS() if idle else "",
        words.REFUSED_COUNT(count=row["refused"]) if row["refused"] else "",
    ]
    return terms.with_detail(terms.phrases(remarks), row["detail"])
