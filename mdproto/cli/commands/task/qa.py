import click

from mdproto.cli.one_off import OneOffCommand, role_option
from mdproto.cli.options import as_option, json_option, task_argument
from mdproto.errors import Problem
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.verbs import Edit
from mdproto.wording import reviewing as words
from mdproto.wording.testing import NO_SUBMISSION, WAIT_FOR_IT


@click.command("qa")
@task_argument
@role_option
@as_option
@json_option
def command(task: str, role: str | None, as_role: str | None, as_json: bool) -> int:
    """Have an agent test a submission and report. Exits 1 unless it passes."""
    from mdproto.project.submissions.submission import last_of
    from mdproto.supervisor.runs.report_edits import with_qa
    from mdproto.supervisor.runs.reports import QaReport

    asking = OneOffCommand(task, as_role)
    key, work = asking.task.id, last_of(asking.project, asking.checkout.files, asking.task)
    if not work:
        raise Problem(NO_SUBMISSION(task=key), WAIT_FOR_IT())
    commit = work.commit

    def edit(files: Snapshot, report: QaReport) -> Edit:
        return with_qa(files, key, report, commit)

    def lines(report: QaReport) -> list[str]:
        return [
            (words.CHECK_PASSED if check.passed else words.CHECK_FAILED)(what=check.what) for check in report.checks
        ]

    return int(asking.ask("qa", role, QaReport, edit, lines, as_json=as_json, commit=commit).verdict != "pass")
