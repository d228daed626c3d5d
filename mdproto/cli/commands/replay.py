import click

from mdproto.cli.options import json_option
from mdproto.cli.output import say, say_json, table
from mdproto.project.project import Project


@click.command("replay")
@click.argument("run")
@json_option
def command(run: str, as_json: bool) -> int:
    """Put a recorded run to the policy and the judge again. Exits 1 if a decision differs."""
    from mdproto.supervisor.records import lookup, run_records
    from mdproto.supervisor.records.replay import replay

    project = lookup.home(Project.of_caller())
    found = lookup.find_id(project, run, latest=True)
    steps = list(replay(run_records.folder(project, found)))
    differing = sum(not step.matches for step in steps)
    if as_json:
        say_json({"run": found, "ok": not differing, "steps": [s._asdict() | {"matches": s.matches} for s in steps]})
        return int(bool(differing))
    rows = []
    for step in steps:
        was = "" if step.matches else f" (recorded: {'; '.join(step.recorded) or 'nothing'})"
        rows.append(("same" if step.matches else "DIFFERS", step.by, step.given, "; ".join(step.decided) + was))
    say(table(rows))
    say(f"{found}: {len(steps)} steps, " + (f"{differing} differ" if differing else "all match the record"))
    return int(bool(differing))
