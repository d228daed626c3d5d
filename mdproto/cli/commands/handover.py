import click

from mdproto.cli.options import as_option, json_option, remote_option
from mdproto.cli.output import say, say_json
from mdproto.wording import housekeeping as words


@click.command("handover")
@as_option
@json_option
@remote_option
def command(as_role: str | None, as_json: bool, remote: str | None) -> None:
    """Refresh the hand-over page: what landed, what is open, and lessons (PM)."""
    from mdproto.housekeeping.handover import handover
    from mdproto.project.actor import resolve
    from mdproto.project.project import Project
    from mdproto.project.remote.retry import go_through

    project = go_through(Project.of_caller(), remote)
    done = handover(project, resolve(project, as_role))
    if as_json:
        say_json({"ok": True, "commit": done.commit})
    else:
        say(
            words.REFRESHED(path=project.working().layout.handover, commit=done.commit[:7])
            if done.commit
            else words.UP_TO_DATE()
        )
