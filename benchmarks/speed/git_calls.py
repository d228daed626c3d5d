"""How many git processes `supervise --until-idle` starts: python -m benchmarks.speed.git_calls [-v]"""

import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.boards import SOLO, Project, Task
from benchmarks.speed.timing import require

# Only a run's own processes have MDPROTO_RUN.
_COUNTING_GIT = """#!/bin/sh
[ -n "$MDPROTO_RUN" ] || printf '%s\\0' "$*" >> {log}
exec {git} "$@"
"""
_AGENT = """mkdir -p src/feature1 && echo done > src/feature1/main.py
git add src && git commit -qm Work --no-verify && mdproto task submit "$MDPROTO_TASK" --test ok"""


def count(folder):
    """Yield the name of each case, the command lines of its git processes, and the most that there may be."""
    project, log, git = Project(folder, 0), folder / "calls", folder / "bin" / "git"
    project.tasks = [Task(1, "待领取", SOLO)]
    project.save()
    project.give_runner(_AGENT)
    git.parent.mkdir()
    git.write_text(_COUNTING_GIT.format(log=shlex.quote(str(log)), git=shlex.quote(shutil.which("git"))))
    git.chmod(0o755)

    def supervise(expected):
        log.write_text("")
        env = {"PATH": f"{git.parent}{os.pathsep}{project.env['PATH']}"}
        output = project.mdproto("supervise", "--until-idle", "--json", env=env).stdout
        require(f'"event": "{expected}"' in output, "supervise", output)
        return log.read_text().split("\0")[:-1]

    yield "One task, to its submission", supervise("submitted"), 70
    project.mdproto("task", "approve", "T1")
    yield "Its landing", supervise("landed"), 45
    yield "Nothing to do", supervise("exit"), 15


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, calls, most in count(Path(scratch).resolve()):
            print(f"{name}: {len(calls)} (at most {most})")
            if "-v" in sys.argv:
                print(*(f"  git {call}" for call in calls), sep="\n")
