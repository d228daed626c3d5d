import click

from mdproto.cli.options import json_option
from mdproto.cli.output import say, say_json, table
from mdproto.project.project import Project
from mdproto.wording import monitoring as words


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
        was = "" if step.matches else words.RECORDED(actions="; ".join(step.recorded) or words.NOTHING())
        verdict = words.SAME() if step.matches else words.DIFFERS()
        rows.append((verdict, step.by, step.given, "; ".join(step.decided) + was))
    say(table(rows))
    say((words.SOME_DIFFER if differing else words.ALL_MATCH)(run=found, steps=len(steps), differing=differing))
    return int(bool(differing))
