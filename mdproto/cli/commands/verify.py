import click

from mdproto.cli.options import json_option
from mdproto.cli.output import say, say_json, table
from mdproto.project.project import Project


@click.command("verify")
@json_option
def command(as_json: bool) -> int:
    """Run the full suite on what has landed, and audit each approved task."""
    from mdproto.supervisor import startup
    from mdproto.supervisor.landing.audit import audit
    from mdproto.supervisor.runs.suite import run_suites

    project = Project.of_caller()
    checkout = startup.preview(project)
    checkout.files = project.committed(checkout.head, checkout.layout)  # only the PM's committed text is ever run
    tasks, suites = list(audit(checkout)), run_suites(checkout)
    suite = max(suites, key=lambda suite: bool(suite.failure), default=None)
    ok = not any(task.is_error for task in tasks) and not (suite and suite.failure)
    if as_json:
        rows = [{"id": t.task, "commit": t.commit, "ok": not t.is_error, "problem": t.problem or None} for t in tasks]
        ran = suite and {"command": suite.command, "commit": suite.commit, "ok": not suite.failure}
        say_json({"ok": ok, "tasks": rows, "suite": ran})
        return int(not ok)
    verdicts = (f"{'error' if t.is_error else 'warning'}: {t.problem}" if t.problem else "ok" for t in tasks)
    say(
        table([(t.task, (t.commit or "-")[:7], verdict) for t, verdict in zip(tasks, verdicts, strict=True)])
        or "No task is approved."
    )
    for each in suites:
        say(f"On {each.commit[:7]}, {each.failure or 'the suite passed'}.")
    if not suites:
        say("No suite was run: name one with `verify` or `accept` in the settings.")
    return int(not ok)
