import click

from mdproto.cli.output import say


@click.command("graph")
@click.option("--open", "only_open", is_flag=True, help="Leave out finished tasks that no open task waits for.")
def command(only_open: bool) -> None:
    """Print the tasks and their dependencies as a Mermaid flowchart."""
    from mdproto.housekeeping.graph import mermaid
    from mdproto.project.project import Project
    from mdproto.project.submissions.outcomes import Outcomes
    from mdproto.project.verbs.transaction import readable_files

    project = Project.of_caller()
    files = readable_files(project)
    outcomes = Outcomes(project, files).of_tasks(
        map(files.find, {*files.board.spans, *(o for t in files.board for o in t.after)})
    )
    say(mermaid(files, outcomes, only_open=only_open))
