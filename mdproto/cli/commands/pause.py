from mdproto.cli.verb import verb
from mdproto.project.transaction import Done
from mdproto.project.verbs import Verbs
from mdproto.protocol.signals import ProjectStatus


@verb("pause")
def command(verbs: Verbs) -> Done:
    """Stop every agent until `mdproto resume` (PM)."""
    return verbs.set_project_status(ProjectStatus.PAUSED)
