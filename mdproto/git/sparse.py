"""Which paths a sparse checkout leaves out."""

from __future__ import annotations

import tempfile
from collections.abc import Collection
from pathlib import Path

from mdproto.git import objects
from mdproto.git.on_disk import PLAIN_INDEX
from mdproto.git.repository import Repository


def left_out(repo: Repository, paths: Collection[str]) -> set[str]:
    """Those of `paths` that the sparse patterns exclude. They need not exist.

    Git before 2.41 cannot be asked, so empty files of these names are checked out in a temporary folder.
    """
    if not paths or not (repo.git_dir / "info" / "sparse-checkout").exists():
        return set()
    empty = objects.Entry(objects.FILE_MODE, repo.text("hash-object", "-w", "--stdin"))
    with tempfile.TemporaryDirectory(prefix="mdproto-") as name:
        (files := Path(name, "files")).mkdir()
        rows, env = objects.index_rows(dict.fromkeys(paths, empty), ""), objects.index_env(Path(name, "index"))
        repo.call(*PLAIN_INDEX, "update-index", "--add", "-z", "--index-info", stdin=rows, env=env)
        tree = repo.text(*PLAIN_INDEX, "write-tree", env=env)
        env = objects.index_env(Path(name, "sparse")) | {"GIT_WORK_TREE": str(files), "GIT_DIR": str(repo.git_dir)}
        repo.call(*PLAIN_INDEX, "read-tree", "-m", "-u", "--no-recurse-submodules", tree, env=env)
        return {path for path in paths if not (files / path).exists()}
