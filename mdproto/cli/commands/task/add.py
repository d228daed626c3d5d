import click

from mdproto.cli.options import ROLE, TASK
from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done


@verb("add", prints_id=True)
@click.argument("title")
@click.option("--owner", required=True, type=ROLE, help="The role that will do it.")
@click.option("--files", multiple=True, metavar="GLOB", help="The paths that it may touch.")
@click.option("--after", multiple=True, type=TASK, help="A task that it depends on.")
@click.option("--priority", default="", help="P0 (first) to P9. Default: P2.")
@click.option("--accept", default="", metavar="COMMAND", help="A test that each submission has to pass.")
@click.option("--description", default="", help="What is to be done.")
def command(verbs: Verbs, title: str, owner: str, files: tuple[str, ...], after: tuple[str, ...], **more: str) -> Done:
    """Add a draft, and print its id (PM)."""
    return verbs.add(title, owner, files, after, **more)
