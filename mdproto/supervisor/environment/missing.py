"""Telling a test that failed for want of a `setup` from one that the task broke."""

from __future__ import annotations

import re
from pathlib import Path

from mdproto.git import survey
from mdproto.project.project import Project
from mdproto.supervisor.environment.node import MODULES

_PYTHON = re.compile(r"No module named '([\w.]+)'|cannot import name '(\w+)' from [^'\n]*'([\w.]+)'")
_NODE = re.compile(r"Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)|: (\w[\w.-]*): (?:command )?not found")


def only_in_the_checkout(home: Project, worktree: Path, output: str) -> str | None:
    """A file that the output asks for, and that the PM has built or installed. No agent can commit it."""
    for package, command in _NODE.findall(output):
        path = f"{MODULES}/{package}" if package else f"{MODULES}/.bin/{command}"
        if (home.root / path).exists() and not (worktree / MODULES).exists():
            return path
    modules = [(whole or f"{parent}.{name}").replace(".", "/") for whole, name, parent in _PYTHON.findall(output)]
    if not modules:
        return None
    built = re.compile(rf"(.*/)?({'|'.join(modules)})(\.py|(\.[\w-]+)?\.so)")
    found = (path for path in survey.ignored_files(home.repo) if built.fullmatch(path))
    return next((path for path in found if not (worktree / path).exists()), None)
