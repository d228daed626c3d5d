import sys
from pathlib import Path

import click

from mdproto.cli.output import report, say
from mdproto.project.project import Project

_server_option = click.option("--server", is_flag=True, help="In a bare repository: the hook that judges each push.")


@click.group("hook")
def command() -> None:
    """Install or remove the git hooks and the merge driver."""


@command.command()
@_server_option
def install(server: bool) -> None:
    """Judge and sign every commit. A hook that is already there still runs."""
    from mdproto.project.hooks import installer

    say("\n".join(installer.install(_project(server), installer.SERVER_HOOKS if server else installer.COMMIT_HOOKS)))


@command.command()
@_server_option
def uninstall(server: bool) -> None:
    """Remove the hooks and the merge driver, and put back what was there."""
    from mdproto.project.hooks import installer

    say("\n".join(installer.uninstall(_project(server))))


@command.command("commit-msg")
@click.argument("message_file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def commit_msg(message_file: Path) -> None:
    """Write the role into a commit's message. Git's commit-msg hook calls this."""
    from mdproto.project.actor import resolve
    from mdproto.project.hooks.commit_msg import sign

    project = Project.at(Path.cwd())
    sign(project, resolve(project), message_file)


@command.command("pre-receive")
def pre_receive() -> int:
    """Judge the push that is on standard input. A server's pre-receive hook calls this."""
    from mdproto.cli import verdicts
    from mdproto.git.bare import BareRepository
    from mdproto.git.run import decode
    from mdproto.project.hooks.pre_receive import Update, check_push
    from mdproto.protocol.findings import exit_code

    updates = [Update.read(line) for line in decode(sys.stdin.buffer.read()).split("\n") if line]
    judged, refusals = check_push(Project(BareRepository(Path.cwd())), updates)
    found = [(verdict.commit.oid, finding) for verdict in judged for finding in verdict.findings]
    verdicts.as_text(found, err=True)
    for refusal in refusals:
        report(refusal)
    return 1 if refusals else exit_code(finding for _, finding in found)


def _project(server: bool) -> Project:
    from mdproto.git.bare import BareRepository

    return Project(BareRepository.find(Path.cwd())) if server else Project.at(Path.cwd())
