"""The ignored files that a fresh worktree of this repository would lack: the `copy` setting."""

from __future__ import annotations

import glob
import re

from mdproto.git import survey
from mdproto.git.repository import Repository

_LOCAL_SETTINGS = re.compile(r"\.env(?:\..+)?|\.dev\.vars|local\.properties")


def files_to_copy(repo: Repository) -> list[str]:
    paths = (path for path in survey.ignored_files(repo) if path.isprintable())
    return [glob.escape(path) for path in paths if _LOCAL_SETTINGS.fullmatch(path.rpartition("/")[2])]
