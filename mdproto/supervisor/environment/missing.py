"""Finding out whether a test failed only because the worktree lacks something that `setup` should make."""

from __future__ import annotations

import re
from pathlib import Path

from mdproto.git import survey
from mdproto.project.project import Project
from mdproto.supervisor.environment.node import MODULES
from mdproto.supervisor.environment.redirect import is_environment

_PYTHON_MODULE = re.compile(r"No module named '([\w.]+)'|cannot import name '(\w+)' from [^'\n]*'([\w.]+)'")
_NODE_PACKAGE = re.compile(
    r"Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)|: (\w[\w.-]*): (?:command )?not found"
)
_NODE_FILE = re.compile(r"Cannot find (?:module|package) '(/[^'\n]+)'")
_PROGRAM = re.compile(r" (?:\./)?(?!/)([\w./-]+)/(\.?bin/[\w.-]+): (?:(?:command )?not found|No such file)")


def only_in_the_checkout(home: Project, worktree: Path, output: str) -> str | None:
    """A file that the output asks for, and that the PM has built or installed. No agent can commit it."""
    searches = (_node_package, _program, _built_file, _python_module)
    return next(filter(None, (search(home, worktree, output) for search in searches)), None)


def _node_package(home: Project, worktree: Path, output: str) -> str | None:
    for package, command in _NODE_PACKAGE.findall(output):
        path = f"{MODULES}/{package}" if package else f"{MODULES}/.bin/{command}"
        if (home.code.root / path).exists() and not (worktree / MODULES).exists():
            return path
    return None


def _program(home: Project, worktree: Path, output: str) -> str | None:
    """Such as `.venv/bin/pytest`, when the worktree has no `.venv`."""
    for folder, program in _PROGRAM.findall(output):
        theirs = home.code.root / folder
        is_installed = theirs.name == MODULES or is_environment(str(theirs))
        if is_installed and (theirs / program).exists() and not (worktree / folder).exists():
            return f"{folder}/{program}"
    return None


def _built_file(home: Project, worktree: Path, output: str) -> str | None:
    """Such as a workspace's `dist/index.js`, when nothing has made `dist` in the worktree."""
    root = worktree.resolve()
    wanted = [Path(path).resolve() for path in _NODE_FILE.findall(output) if path.isprintable()]
    paths = [path.relative_to(root).as_posix() for path in wanted if path.is_relative_to(root)]
    paths = [path for path in paths if (home.code.root / path).exists()]
    if not paths:
        return None
    folders = (path for path in survey.ignored_files(home.code) if path.endswith("/"))
    unbuilt = tuple(folder for folder in folders if not (root / folder).exists())
    return next((path for path in paths if path.startswith(unbuilt)), None)


def _python_module(home: Project, worktree: Path, output: str) -> str | None:
    names = (whole or f"{parent}.{name}" for whole, name, parent in _PYTHON_MODULE.findall(output))
    modules = [name.replace(".", "/") for name in names]
    if not modules:
        return None
    built = re.compile(rf"(.*/)?({'|'.join(modules)})(\.py|(\.[\w-]+)?\.so)")
    found = (path for path in survey.ignored_files(home.code) if built.fullmatch(path))
    return next((path for path in found if not (worktree / path).exists()), None)
