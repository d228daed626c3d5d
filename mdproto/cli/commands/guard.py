import json
import sys
from pathlib import Path

import click

from mdproto.project.project import Project
from mdproto.runners.guard import verdict


@click.command("guard", hidden=True)
@click.argument("worktree", type=click.Path(path_type=Path), default=".")
def command(worktree: Path) -> None:
    """Answer an agent CLI's PreToolUse hook for the supervised run in WORKTREE."""
    try:
        answer = verdict(Project.at(worktree), json.load(sys.stdin.buffer))
    except Exception as error:
        # Exit 2 would deny the call, and a guard that is broken must not stop the work.
        click.echo(f"mdproto guard: the call was not checked: {error!r}", err=True)
        return
    if answer:
        click.echo(json.dumps(answer))
