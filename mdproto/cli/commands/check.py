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
    mixed_with_range = revisions is not None and (staged or as_role)
    if mixed_with_range or (as_json and style):
        from mdproto.wording import checks as words

        raise click.UsageError(words.RANGE_STANDS_ALONE() if mixed_with_range else words.JSON_OR_FORMAT())
    found: list[tuple[str | None, Finding]]
    commits, is_quiet = None, as_json
    if revisions is not None:
        from mdproto.project.check.commits import check_range

        judged = check_range(Project.at(Path.cwd()), revisions)
        found = [(verdict.commit.oid, finding) for verdict in judged for finding in verdict.findings]
        commits = len(judged)
    elif staged or in_commit_hook():
        from mdproto.project.check.staged import check_staged

        project = Project.at(Path.cwd())
        found = [(None, finding) for finding in check_staged(project, resolve(project, as_role))]
        is_quiet = True  # a hook prints only its findings
    else:
        found = [(None, finding) for finding in _whole_project(as_role)]
    findings = [finding for _, finding in found]
    if found or as_json:
        from mdproto.cli import verdicts

        (verdicts.as_json if as_json else verdicts.as_annotations if style == "github" else verdicts.as_text)(found)
    if not is_quiet:
        print(_summary(findings, commits))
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


def _summary(findings: list[Finding], commits: int | None) -> str:
    from mdproto.wording import Words
    from mdproto.wording import checks as words

    def counted(count: int, *none_one_many: Words) -> str:
        return none_one_many[min(count, 2)](count=count)

    wrong = len(errors(findings))
    counts = {
        "errors": counted(wrong, words.NO_ERRORS, words.ONE_ERROR, words.ERRORS),
        "warnings": counted(len(findings) - wrong, words.NO_WARNINGS, words.ONE_WARNING, words.WARNINGS),
    }
    if commits is None:
        return words.CHECKED_PROJECT(**counts)
    return words.CHECKED_COMMITS(commits=counted(commits, words.NO_COMMITS, words.ONE_COMMIT, words.COMMITS), **counts)
