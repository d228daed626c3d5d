"""A repository with no checkout, as a server holds it."""

from __future__ import annotations

import subprocess
from pathlib import Path
from typing import Any

from mdproto.errors import Problem
from mdproto.git.repository import Repository
from mdproto.git.run import Git


class BareRepository(Repository):
    def __init__(self, git_dir: Path) -> None:
        super().__init__(git_dir, git_dir, git_dir)

    @classmethod
    def find(cls, start: Path) -> BareRepository:
        done = Git(start).call("rev-parse", "--is-bare-repository", "--absolute-git-dir", ok=(0, 128))
        bare, _, git_dir = done.stdout.decode().rstrip("\n").partition("\n")
        if bare != "true":
            from mdproto.wording import git as words

            raise Problem(words.NOT_BARE(folder=start), words.RUN_ON_THE_SERVER())
        return cls(Path(git_dir))

    def call(self, *args: str, **options: Any) -> subprocess.CompletedProcess[bytes]:
        # Named outright, since git will not discover a repository that another login owns.
        options["env"] = {"GIT_DIR": str(self.git_dir), **(options.get("env") or {})}
        return super().call(*args, **options)
