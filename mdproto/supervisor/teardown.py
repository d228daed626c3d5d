"""Running `teardown` before a worktree is removed."""

from __future__ import annotations

import subprocess
from contextlib import suppress

from mdproto.supervisor.desk import Desk
from mdproto.supervisor.journal import Journal
from mdproto.supervisor.workspace import Workspace


def tear_down(desk: Desk, journal: Journal, space: Workspace) -> None:
    if space.exists() and (seat := space.project.seat) and (settings := desk.settings(seat.role)).teardown:
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(settings.teardown, cwd=space.path, capture_output=True, timeout=settings.stop_grace)
