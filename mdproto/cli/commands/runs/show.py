from textwrap import indent
from typing import Any

import click

from mdproto.cli import amounts
from mdproto.cli.options import TASK, json_option
from mdproto.cli.output import say, say_json, table
from mdproto.errors import Problem
from mdproto.project import storage
from mdproto.project.project import Project
from mdproto.protocol.text import as_drawn

_LAST_WORDS = "Its last words:"


@click.command("show")
@click.argument("run", metavar="[RUN]", type=TASK, required=False)
@click.option("--prompt", is_flag=True, help="Print only the prompt that it was given.")
@click.option("--diff", is_flag=True, help="Print only its change to the code.")
@json_option
def command(run: str | None, prompt: bool, diff: bool, as_json: bool) -> None:
    """Show one run, and how to open its conversation. RUN is the start of an id, or a task for its latest run."""
    from mdproto.supervisor.records import lookup, run_records

    if prompt + diff + as_json > 1:
        raise click.UsageError("Give one of --prompt, --diff and --json.")
    project = lookup.home(Project.of_caller())
    manifest = lookup.find(project, run)
    if prompt or diff:
        name = run_records.PROMPT if prompt else run_records.DIFF
        if (text := storage.read_text(run_records.folder(project, manifest.id) / name)) is None:
            raise Problem(
                f"{manifest.id} has no {name}", "Only an agent's run has one, and its diff once it has ended."
            )
        say(text.removesuffix("\n"))
    elif as_json:
        say_json(lookup.details(project, manifest))
    else:
        _show(lookup.details(project, manifest))


def _show(run: dict[str, Any]) -> None:

    used = [run["cost"] and amounts.dollars(run["cost"]), run["tokens"] and f"{run['tokens']:,} tokens"]
    facts = {
        "run": run["id"],
        "what": f"{' '.join([run['kind'], *run['tasks']])}, by {run['role']} ({run['runner']})",
        "started": amounts.clock(run["started"]),
        "time": run["ended"] and amounts.duration(run["ended"] - run["started"]),
        "outcome": ": ".join(filter(None, [run["outcome"], as_drawn(run["detail"])])),
        "progress": run["ended"] and ("yes" if run["progress"] else "no"),
        "cost": ", ".join(filter(None, used)),
        "admitted": ", ".join(commit[:7] for commit in run["admitted"]),
        "worktree": run["worktree"],
        "records": run["folder"],
        "files": " ".join(run["files"]),
    }
    say(table([(name, value) for name, value in facts.items() if value]))
    sections = {
        "Refused:": indent("\n".join(run["refusals"]), "    "),
        _LAST_WORDS: run["summary"].partition(_LAST_WORDS)[2].strip("\n"),
        "To open its conversation:": indent(run["reopen"] or "", "    "),
    }
    for title, text in sections.items():
        if text:
            say(f"\n{title}\n" + "\n".join(map(as_drawn, text.split("\n"))))
