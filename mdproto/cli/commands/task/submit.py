import click

from mdproto.cli.options import task_argument
from mdproto.cli.output import say
from mdproto.cli.verb import verb
from mdproto.project.project import FOLDERS
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("submit")
@task_argument
@click.option("--test", required=True, help="What you ran, and what it showed.")
@click.option("--commit", default="", metavar="REV", help="The commit with the work. Default: yours since the claim.")
@click.option("--artifacts", multiple=True, metavar="GLOB", help="Default: the paths that it changes.")
def command(verbs: Verbs, task: str, test: str, commit: str, artifacts: tuple[str, ...]) -> Done:
    """Hand in committed work for review."""
    done = verbs.submit(task, test, commit, artifacts)
    if verbs.project.run_context:
        left = [path for path in verbs.project.code.uncommitted_paths() if path.partition("/")[0] not in FOLDERS]
        if left:
            say(f"warning: not committed, and so not submitted: {', '.join(left[:10])}", err=True)
    return done
