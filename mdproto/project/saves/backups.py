"""Text that mdproto replaced, kept in `.mdproto/backups/`."""

from __future__ import annotations

import hashlib
import time
from pathlib import Path

from mdproto.git.run import encode
from mdproto.project import storage
from mdproto.project.project import Project

MOST_BACKUPS = 100
_MOST_BYTES = 200 * 1024 * 1024
_PATTERN = f"{'[0-9]' * 8}-{'[0-9]' * 6}-*"


def back_up(project: Project, path: str, text: str) -> Path:
    """The same text is kept once, and the oldest backups make room."""
    ending = f"{hashlib.sha256(encode(text)).hexdigest()[:8]}-{path.rpartition('/')[2]}"
    backup = project.state_path("backups", f"{time.strftime('%Y%m%d-%H%M%S')}-{ending}")
    others = sorted(backup.parent.glob(_PATTERN), key=lambda file: file.stat().st_mtime_ns, reverse=True)
    if same := next((file for file in others if file.name.endswith(ending)), None):
        same.touch()
        return same
    storage.write_text(backup, text, durable=True)
    size = 0
    for count, file in enumerate(others, 2):
        size += file.stat().st_size
        if count > MOST_BACKUPS or size > _MOST_BYTES:
            file.unlink(missing_ok=True)
    return backup
