"""All that the PM needs to judge a submission, in one place."""

from __future__ import annotations

from typing import NamedTuple

from mdproto.git import worktrees
from mdproto.project import forks, matching
from mdproto.protocol.task import Task
from mdproto.supervisor import records
from mdproto.supervisor.desk import Desk
from mdproto.supervisor.launcher import known_secrets, test_command
from mdproto.supervisor.records import Manifest
from mdproto.supervisor.secrets import Masker


class Dossier(NamedTuple):
    submission: dict[str, str]
    commit: str | None  # None if it does not exist here
    paths: list[str]
    outside: tuple[str, ...]  # those that the task's files do not cover
    diff: str
    test_command: tuple[str, ...]
    test: Manifest | None  # the run of that command on this commit


def dossier(desk: Desk, task: Task) -> Dossier:
    """Of the task's last submission."""
    repo, block = desk.repo, task.submissions[-1]
    owner = next(iter(desk.files.owners(task)), None)
    command = test_command(desk.files, desk.settings(owner), task.id)
    commit = repo.commit_of(block.commit or "-")
    if not commit:
        return Dossier(block.fields, None, [], (), "", command, None)
    base = forks.fork_point(repo, task.id, forks.as_last_seen(repo, desk.land_on(owner)), commit)
    runs = list(records.manifests(desk.project, task.id))
    # Work committed on the shared branch is its own merge base.
    if base is None or (base == commit and not any(run.kind == "work" for run in runs)):
        base = repo.commit_of(f"{commit}^") or repo.text("mktree")
    paths = [path for path in repo.paths_between(base, commit) if not desk.layout.holds(path)]
    diff = worktrees.diff(repo.root, base, commit, desk.layout.dirs)
    argv = tuple(map(Masker(known_secrets(desk)), command))
    tests = (run for run in runs if run.kind == "test" and run.commit == commit and run.argv == argv)
    tests = (run for run in tests if run.outcome and run.outcome.kind != "stopped")
    return Dossier(block.fields, commit, paths, matching.outside(task.files, paths), diff, command, next(tests, None))
