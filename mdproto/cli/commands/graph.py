import click

from mdproto.cli.output import say


@click.command("graph")
@click.option("--open", "only_open", is_flag=True, help="Leave out finished tasks that no open task waits for.")
def command(only_open: bool) -> None:
    """Print the tasks and their dependencies as a Mermaid flowchart."""
    from mdproto.housekeeping.graph import mermaid
    from mdproto.project.project import Project
    from mdproto.project.transaction import readable_files

    say(mermaid(readable_files(Project.of_caller()), only_open=only_open))
