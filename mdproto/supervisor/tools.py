"""What mdproto puts into a run's environment for its own sake."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from mdproto.project import storage
from mdproto.project.project import Project
from mdproto.supervisor.process import PYTHON
from mdproto.supervisor.records import Manifest

MDPROTO = (*PYTHON, "mdproto")


def with_tools(home: Project, manifest: Manifest, env: dict[str, str]) -> dict[str, str]:
    """Called just before each phase of a run starts."""
    return env | {"PATH": os.pathsep.join([str(_folder(home)), env.get("PATH", os.defpath)])}


def _folder(home: Project) -> Path:
    """A folder with `mdproto` alone in it. Our own `bin` would put our Python before the project's."""
    path = home.state_path("bin", "mdproto")
    script = f'#!/bin/sh\nexec {shlex.join(MDPROTO)} "$@"\n'
    if storage.read_text(path) != script or not os.access(path, os.X_OK):
        storage.write_text(path, script)
        path.chmod(0o755)
    return path.parent
