import time
from collections import deque

import click

from mdproto.cli.options import TASK
from mdproto.cli.output import say, say_json
from mdproto.project.project import Project
from mdproto.wording import terms

_LOOK_EVERY = 0.2


@click.command("tail")
@click.argument("run", metavar="[RUN]", type=TASK, required=False)
@click.option("-n", "--lines", type=click.IntRange(min=0), default=40, help="Start this many lines back; 0 is all.")
@click.option("--follow/--no-follow", "-f", default=True, help="Follow a live run to its end. The default.")
@click.option("--raw", is_flag=True, help="An agent CLI's own events, not what the agent said and did.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
def command(run: str | None, lines: int, follow: bool, raw: bool, as_json: bool) -> None:
    """Print the end of a run's output, and follow it while it runs. RUN is as for `runs show`."""
    from mdproto.supervisor.records import lookup, run_records
    from mdproto.supervisor.records.transcript import STREAMS, Transcript

    project = lookup.home(Project.of_caller())
    manifest = lookup.find(project, run)
    transcript, most = Transcript(project, manifest, raw=raw), lines or None
    while True:
        # Asked before reading, so that the last lines are not missed.
        goes_on = follow and lookup.may_go_on(project, manifest.id)
        for stream in STREAMS:
            for text in deque(transcript.read(stream), most):
                say_json({"stream": stream, "text": text}) if as_json else say(text, err=stream == "stderr")
        if not goes_on:
            break
        most = None
        time.sleep(_LOOK_EVERY)
    outcome = lookup.row(project, run_records.load(project, manifest.id) or manifest)["outcome"]
    if as_json:
        say_json({"run": manifest.id, "outcome": outcome})
    else:
        say(f"[{terms.with_detail(manifest.id, terms.ending(outcome))}]", err=True)
