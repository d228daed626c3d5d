from mdproto.cli.verb import verb
from mdproto.project.transaction import Done
from mdproto.project.verbs import Verbs
from mdproto.protocol.signals import ProjectStatus


@verb("done")
def command(verbs: Verbs) -> Done:
    """End the project: agents stop, and the supervisor exits (PM)."""
    return verbs.set_project_status(ProjectStatus.DONE)
