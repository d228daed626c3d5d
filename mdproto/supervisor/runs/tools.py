"""What mdproto puts into a run's environment for its own sake."""

from __future__ import annotations

import os
import shlex
import shutil
from pathlib import Path

from mdproto import wording
from mdproto.git.wrapper import RunScope
from mdproto.project import storage
from mdproto.project.project import Project
from mdproto.supervisor.records import run_records
from mdproto.supervisor.records.run_records import Manifest
from mdproto.supervisor.runs.process import PYTHON
from mdproto.supervisor.worktrees import shared_git
from mdproto.supervisor.worktrees.worktree import Worktree

MDPROTO = (*PYTHON, "mdproto")


def with_tools(home: Project, manifest: Manifest, env: dict[str, str]) -> dict[str, str]:
    """Add mdproto's tools for one phase of a run. `setup` and the tests are the PM's, and get the real git."""
    first, path = [_folder(home)], env.get("PATH", os.defpath)
    if manifest.process.phase == "main" and manifest.traits.is_agent and (git := shutil.which("git", path=path)):
        folder = run_records.folder(home, manifest.id)
        first.append(folder / shared_git.WRAPPER)
        env = env | _scope(home, manifest, first[-1], git).install(PYTHON, env, first)
        shared_git.note_what_is_shared(home.code, folder)
    return env | {"PATH": os.pathsep.join([*map(str, first), path])}


def _scope(home: Project, manifest: Manifest, folder: Path, git: str) -> RunScope:
    worktree = Worktree(home, manifest.tasks[0] if manifest.traits.writes_code else manifest.id, manifest.worktree)
    places = worktree.repo.root, worktree.repo.git_dir, worktree.repo.common_dir, worktree.project.private_dir, folder
    root, git_dir, common_dir, private_dir, wrapper = map(str, places)
    program, language = os.path.abspath(git), wording.language()
    return RunScope(worktree.name, worktree.branch, root, git_dir, common_dir, private_dir, wrapper, program, language)


def _folder(home: Project) -> Path:
    """A folder with `mdproto` alone in it. Our own `bin` would put our Python before the project's."""
    path = home.state_path("bin", "mdproto")
    script = f'#!/bin/sh\nexec {shlex.join(MDPROTO)} "$@"\n'
    if storage.read_text(path) != script or not os.access(path, os.X_OK):
        storage.write_text(path, script)
        path.chmod(0o755)
    return path.parent
