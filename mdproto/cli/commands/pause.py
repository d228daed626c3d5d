from mdproto.cli.verb import verb
from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.transaction import Done
from mdproto.protocol.signals import ProjectStatus


@verb("pause")
def command(verbs: Verbs) -> Done:
    """Stop every agent until `mdproto resume` (PM)."""
    return verbs.set_project_status(ProjectStatus.PAUSED)
