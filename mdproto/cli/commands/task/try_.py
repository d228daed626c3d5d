import subprocess

import click

from mdproto.cli.options import task_argument
from mdproto.cli.output import say
from mdproto.errors import Problem
from mdproto.project.project import Project
from mdproto.project.submissions.outcomes import task_branches
from mdproto.project.trailers import TASK_BRANCHES
from mdproto.project.verbs.transaction import readable_files
from mdproto.protocol.fields import task_id
from mdproto.protocol.verbs import NoSuchTask
from mdproto.wording import reviewing as words


@click.command("try", context_settings={"ignore_unknown_options": True})
@task_argument
@click.argument("argv", metavar="[-- CMD...]", nargs=-1, type=click.UNPROCESSED)
def command(task: str, argv: tuple[str, ...]) -> int:
    """Print a task's worktree, or run a command there and exit as it does."""
    from mdproto.git.worktrees import checkouts

    project, key = Project.of_caller(), task_id(task)
    if not (files := readable_files(project)).find(key):
        raise NoSuchTask(files, task)
    path = next((path for path, ref in checkouts(project.root).items() if ref == TASK_BRANCHES + key), None)
    if not path or not path.is_dir():
        fetched = project.code.refs(f"refs/remotes/*/mdproto/{key}")
        if fetched and key in task_branches(project):
            branch = min(fetched).removeprefix("refs/remotes/")
            raise Problem(words.NO_WORKTREE_HERE(task=key), words.ADD_A_WORKTREE(task=key, branch=branch))
        raise Problem(words.NO_WORKTREE(task=key), words.WHEN_IT_HAS_ONE())
    if not argv:
        say(str(path))
        return 0
    from mdproto.supervisor.runs.run_environment import variables_to_try
    from mdproto.supervisor.worktrees.worktree import Worktree

    code = subprocess.run(argv, cwd=path, env=variables_to_try(Worktree(project, key, path))).returncode
    return code if code >= 0 else 128 - code
