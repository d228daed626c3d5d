from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done
from mdproto.protocol.signals import ProjectStatus


@verb("done")
def command(verbs: Verbs) -> Done:
    """End the project: agents stop, and the supervisor exits (PM)."""
    return verbs.set_project_status(ProjectStatus.DONE)
