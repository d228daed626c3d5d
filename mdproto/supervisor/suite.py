"""Running the full suite once, on a clean checkout of what has landed."""

from __future__ import annotations

import os
import subprocess
import sys
from typing import NamedTuple

from mdproto.errors import Problem
from mdproto.posix import processes
from mdproto.project import forks
from mdproto.supervisor import records
from mdproto.supervisor.desk import Desk
from mdproto.supervisor.launcher import test_command
from mdproto.supervisor.workspace import Workspace


class SuiteResult(NamedTuple):
    command: tuple[str, ...]
    commit: str
    failure: str  # empty if it passed


def run_suites(desk: Desk) -> list[SuiteResult]:
    """One for each branch that work lands on, if the PM has named a command. Output goes to stderr as it comes."""
    return [result for role in desk.verifiers() if (result := _run_suite(desk, role))]


def _run_suite(desk: Desk, role: str) -> SuiteResult | None:
    settings, branch = desk.settings(role), desk.land_on(role)
    command = test_command(desk.files, settings, None)
    if not command:
        return None
    commit = desk.repo.commit_of(forks.as_last_seen(desk.repo, branch))
    if not commit:
        raise Problem(f"{branch} does not exist", "Correct `land_on`, or make that branch.")
    space = Workspace(desk.project, records.new_id("verify"))
    marker = "MDPROTO_RUN", space.name
    try:
        space.open_scratch(commit, settings.copy_files)
        for name, argv in (("setup", settings.setup), ("the suite", command)):
            if argv and (failure := _run(argv, space, dict([marker]), settings.timeout)):
                return SuiteResult(command, commit, f"{name} {failure}")
    finally:
        processes.kill(None, marker)
        space.remove()
    return SuiteResult(command, commit, "")


def _run(argv: tuple[str, ...], space: Workspace, env: dict[str, str], timeout: float) -> str:
    try:
        done = subprocess.run(
            argv, cwd=space.path, env=os.environ | env, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return f"ran for longer than {timeout:g} s"
    except OSError as error:
        return f"could not be started: {error}"
    return f"exited {done.returncode}" if done.returncode else ""
