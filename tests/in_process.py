"""The command line in the test's own process, for a test of what a command decides. Git is still real."""

import io
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest import mock

from mdproto import wording
from mdproto.cli import main


def run_in_process(repo):
    """From now on `repo.mdproto` and `repo.json` start no Python."""

    def mdproto(*args, code=0, env=None, cwd=None):
        argv, out, err = ["mdproto", *map(str, args)], io.StringIO(), io.StringIO()
        with (
            chdir(cwd or repo.root),
            redirect_stdout(out),
            redirect_stderr(err),
            mock.patch.object(sys, "argv", argv),
            mock.patch.dict("os.environ", env or {}),
            mock.patch.object(wording, "language", main._language),
        ):
            done = CompletedProcess(argv, main._exit_code(), out.getvalue(), err.getvalue())
        done.output = done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        assert code in (None, done.returncode), f"{argv} exited {done.returncode}\n{done.output}"
        return done

    repo.mdproto = mdproto
    return repo
