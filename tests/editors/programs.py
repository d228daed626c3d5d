"""The programs that install.sh provides, and a terminal to run them in."""

import os
import re
import select
import shutil
import subprocess
import termios
from pathlib import Path

import pytest

from tests.support import until

ROOT = Path(__file__).parents[2]
INSTALLED = ROOT / ".editors"
_PATH = os.pathsep.join([str(INSTALLED / "conda/bin"), os.environ.get("PATH", "")])
_ESCAPES = re.compile(r"\x1b\[[0-9;?<>=]*[ -/]*[@-~]")


def program(name):
    return shutil.which(name, path=_PATH) or pytest.fail(f"{name} is not installed. Run tests/editors/install.sh.")


class Terminal:
    def __init__(self, argv, repo, env=None):
        self._screen, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (50, 200))
        self.process = subprocess.Popen(
            argv,
            cwd=repo.root,
            env=repo.env | {"TERM": "xterm-256color"} | (env or {}),
            preexec_fn=lambda: os.login_tty(theirs),
            pass_fds=[theirs],
        )
        os.close(theirs)
        self._shown = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        os.close(self._screen)
        self.process.wait()

    def shown(self):
        """Since the last keys, without spaces, which a full-screen program may skip over."""
        while select.select([self._screen], [], [], 0)[0]:
            self._shown += os.read(self._screen, 65536)
        return _ESCAPES.sub("", self._shown.decode(errors="replace")).replace(" ", "")

    def press(self, keys):
        self.shown()
        self._shown = b""
        os.write(self._screen, keys.encode())

    def expect(self, text):
        until(lambda: text.replace(" ", "") in self.shown(), explain=self.shown)
