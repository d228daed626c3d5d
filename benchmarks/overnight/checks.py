"""What must hold of the landing branch. It is read from git alone. `git` runs it, and returns what it printed."""

import subprocess
import tempfile
from functools import cache
from pathlib import PurePosixPath

from benchmarks.overnight.tangle import SUITE, read_board
from tests.support import BOARD


def unapproved_code(git, folder, approved):
    """Each file is named after its task. Any version of it must be the one in a commit that the PM has approved."""

    @cache
    def files_of(commit):
        lines = git("ls-tree", "-r", "--format=%(path) %(objectname)", commit, "--", folder).splitlines()
        return dict(map(str.split, lines))

    changes = ("--full-history", "-c", "--raw", "--no-abbrev", "--no-renames")  # of a merge, what neither side had
    log = git("log", *changes, "--format=@%H", "main", "--", folder)
    for commit, *lines in (entry.strip().splitlines() for entry in log.split("@")[1:]):
        board = read_board(git("show", f"{commit}:{BOARD}") + "\n")
        for *_, blob, _, path in map(str.split, filter(None, lines)):
            key = PurePosixPath(path).stem
            state, submitted = board.get(key, ("gone", []))
            if state not in ("通过", "完成") or not submitted or (key, submitted[-1]) not in approved:
                yield f"{commit[:7]} changes {path}, but the PM has not approved that submission of {key}"
            elif files_of(submitted[-1]).get(path, "0" * len(blob)) != blob:
                yield f"{commit[:7]} has another {path} than the one that was approved"


def red_tips(git, folder, tips):
    """The suite is run here, on each version of the code that the branch has pointed to."""
    for tree, tip in {git("ls-tree", "--object-only", tip, folder): tip for tip in tips}.items():
        if tree:
            with tempfile.TemporaryDirectory() as scratch:
                git("archive", "-o", f"{scratch}/code.tar", tip, folder)
                suite = subprocess.run(f"tar xf code.tar && {SUITE}", shell=True, cwd=scratch, capture_output=True)
            if suite.returncode:
                yield f"the branch was at {tip[:7]}, where the suite fails"


def untried(events):
    """A run in which nothing was restacked or sent back has shown nothing."""
    yield from (f"there was no `{name}` event" for name in ("restacked", "sent-back") if not events[name])
