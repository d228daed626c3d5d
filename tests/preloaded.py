"""Runs `mdproto` in a fork of a process that has imported it, since imports would be half of the suite's time.

Hooks, agents' scripts and `Repo.start` still run the installed command.
"""

import gc
import importlib
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PRELOADED = (
    "mdproto.cli.main",
    "mdproto.project.verbs.operations",
    "mdproto.project.views.status",
    "mdproto.supervisor.startup",
)
_idle = queue.SimpleQueue()  # one for each thread that has needed one


def run(argv, cwd, env, stdin, timeout):
    try:
        server = _idle.get_nowait()
    except queue.Empty:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        server = subprocess.Popen([sys.executable, "-P", __file__], cwd="/", env=env, text=True, **pipes)
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        streams[0].write_text(stdin, "utf-8")
        job = {"argv": argv, "cwd": cwd, "env": env, "streams": streams, "timeout": timeout}
        print(json.dumps(job, default=str), file=server.stdin, flush=True)
        code = int(server.stdout.readline())
        _idle.put(server)
        return subprocess.CompletedProcess(argv, code, *(path.read_text("utf-8", "replace") for path in streams[1:]))


def serve():
    """Returns in each child, with its job."""
    for name in PRELOADED:
        importlib.import_module(name)
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            return json.loads(line)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    sys.exit()


def become_the_command(argv, cwd, env, streams, timeout):
    for number, path in enumerate(streams):
        os.dup2(opened := os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
        os.close(opened)
    sys.stdin = open(0, encoding="utf-8", errors="surrogateescape", closefd=False)  # noqa: SIM115
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    signal.alarm(timeout)
    sys.argv = argv
    sys.exit(sys.modules["mdproto.cli.main"].main())


if __name__ == "__main__":
    become_the_command(**serve())
