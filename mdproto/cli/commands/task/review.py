from __future__ import annotations

from typing import TYPE_CHECKING

import click

from mdproto.cli.options import json_option, task_argument
from mdproto.cli.output import say, say_json
from mdproto.errors import Problem
from mdproto.project.project import Project
from mdproto.project.transaction import readable_files
from mdproto.protocol.fields import task_id
from mdproto.protocol.verbs import NoSuchTask

if TYPE_CHECKING:
    from mdproto.supervisor.dossier import Dossier


@click.command("review")
@task_argument
@json_option
def command(task: str, as_json: bool) -> None:
    """Show a submission with its scope check, its test result and its diff."""
    from mdproto.supervisor import records
    from mdproto.supervisor.desk import Desk
    from mdproto.supervisor.dossier import dossier

    project = Project.of_caller()
    project = Project.at(project.seat.home) if project.seat else project
    files = readable_files(project)
    found = files.find(task_id(task))
    if not found:
        raise NoSuchTask(files, task)
    if not found.submissions:
        raise Problem(f"{found.id} has no submission yet", f"`mdproto task try {found.id}` leads to its work so far.")
    case = dossier(Desk(project, dry=True), found)
    logs = (
        (records.folder(project, case.test.id) / log for log in (records.OUTPUT, records.ERRORS)) if case.test else ()
    )
    output = "\n".join(filter(None, (records.tail(log, 1500) for log in logs)))
    result = _test_result(case, elsewhere=_was_pushed(project, found.id))
    if as_json:
        test = {"command": case.test_command, "result": result, "output": output}
        work = {"commit": case.commit, "paths": case.paths, "outside": case.outside, "diff": case.diff}
        say_json({"id": found.id, "status": found.state, "submission": case.submission, **work, "test": test})
        return
    scope = "within its files" if found.files else "the task names no files"
    scope = f"OUTSIDE its files: {', '.join(case.outside)}" if case.outside else scope
    say(found.text.strip())
    say(f"\nCommit: {case.commit or 'does not exist here'}")
    say(f"Scope:  {len(case.paths)} changed; {scope}")
    say(f"Test:   {result}" + "".join(f"\n  | {line}" for line in output.split("\n") if output))
    say(f"\n{case.diff}".rstrip())


def _was_pushed(project: Project, task: str) -> bool:
    """A test's record stays on the machine that ran it."""
    return bool(project.repo.refs(f"refs/remotes/*/mdproto/{task}", f"refs/mdproto/remotes/*/retired/{task}"))


def _test_result(case: Dossier, *, elsewhere: bool) -> str:
    if case.test and case.test.outcome:
        return "passed" if case.test.outcome.kind == "finished" else "failed"
    if not case.test_command:
        return "none set"
    return "no record on this machine" if elsewhere else "not run"
