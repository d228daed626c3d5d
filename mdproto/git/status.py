"""What differs from HEAD on a checkout's disk, whatever its settings and index flags would hide."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mdproto.git import objects
from mdproto.git.repository import Repository
from mdproto.git.run import nul_separated

UNTRACKED, IGNORED = "??", "!!"
# These reach the `git status` that is run in each submodule, too.
UNHIDDEN = ("-c", "status.showUntrackedFiles=all", "-c", "core.fsmonitor=false", "-c", "core.ignoreStat=false")


@contextmanager
def own_index(repo: Repository) -> Iterator[dict[str, str]]:
    """A private copy of the index with no assume-unchanged flags. Yields the environment that selects it."""
    with tempfile.TemporaryDirectory(prefix="mdproto-") as folder:
        env = objects.index_env(Path(shutil.copy2(repo.git_dir / "index", folder)))
        flagged = [(row[0], row[2:]) for row in repo.items("ls-files", "-z", "-v", env=env) if row[0] in "hsS"]
        assumed = [path for flag, path in flagged if flag.islower()]
        # One that is not on disk is outside a sparse checkout, and has not been deleted.
        skipped = [path for flag, path in flagged if flag in "sS" and os.path.lexists(repo.root / path)]
        for option, paths in (("--no-assume-unchanged", assumed), ("--no-skip-worktree", skipped)):
            if paths:
                stdin = nul_separated(paths)
                repo.call(*UNHIDDEN, "update-index", option, "-z", "--stdin", stdin=stdin, env=env)
        yield env


def codes(repo: Repository, env: dict[str, str] | None = None) -> dict[str, str]:
    """Each path's two status letters. An ignored folder or a nested repository is one path, ending in `/`."""
    if env is None:
        with own_index(repo) as env:
            return codes(repo, env)
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
    rows = repo.items(*UNHIDDEN, "status", *options, "--ignore-submodules=none", env=env)
    return {row[3:]: row[:2] for row in rows}
