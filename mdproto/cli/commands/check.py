from pathlib import Path

import click

from mdproto.cli.options import as_option, json_option
from mdproto.git.invocation import in_commit_hook
from mdproto.project.actor import resolve
from mdproto.project.project import Project
from mdproto.protocol.findings import Finding, errors, exit_code


@click.command("check")
@click.option("--staged", is_flag=True, help="Judge the index against HEAD. The default inside a commit hook.")
@click.option("--range", "revisions", metavar="A..B", help="Judge each of these commits by its own trailers.")
@as_option
@json_option
@click.option("--format", "style", type=click.Choice(["text", "github"]), help="github: annotations for Actions.")
def command(staged: bool, revisions: str | None, as_role: str | None, as_json: bool, style: str | None) -> int:
    """Judge the project as it is on disk, the next commit, or past ones."""
    if revisions is not None and (staged or as_role):
        raise click.UsageError("--range reads each commit's role from its trailer, and takes no --staged or --as.")
    if as_json and style:
        raise click.UsageError("Give --json or --format, not both.")
    found: list[tuple[str | None, Finding]]
    subject = ""  # a hook that has nothing to say says nothing
    if revisions is not None:
        from mdproto.project.check.commits import check_range

        judged = check_range(Project.at(Path.cwd()), revisions)
        found = [(verdict.commit.oid, finding) for verdict in judged for finding in verdict.findings]
        subject = _counted(len(judged), "commit")
    elif staged or in_commit_hook():
        from mdproto.project.check.staged import check_staged

        project = Project.at(Path.cwd())
        found = [(None, finding) for finding in check_staged(project, resolve(project, as_role))]
    else:
        found, subject = [(None, finding) for finding in _whole_project(as_role)], "the project"
    findings = [finding for _, finding in found]
    if found or as_json:
        from mdproto.cli import verdicts

        (verdicts.as_json if as_json else verdicts.as_annotations if style == "github" else verdicts.as_text)(found)
    if subject and not as_json:
        wrong = len(errors(findings))
        print(f"Checked {subject}: {_counted(wrong, 'error')}, {_counted(len(findings) - wrong, 'warning')}.")
    return exit_code(findings)


def _whole_project(as_role: str | None) -> list[Finding]:
    from mdproto.project.check.working import check_working

    project = Project.checkout_of_caller()
    actor = resolve(project, as_role)
    findings = check_working(project, actor)
    if as_role and not errors(findings):
        from mdproto.project.verbs.transaction import require_role

        files = project.working()
        for role in actor.roles:
            require_role(files, role)
    return findings


def _counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'' if number == 1 else 's'}"
