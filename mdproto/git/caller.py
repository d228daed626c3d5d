"""Running git for somebody else: from their folder, with their environment and their options."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence

from mdproto.git.run import decode


class Caller:
    def __init__(self, argv: Sequence[str]) -> None:
        self.argv, self.env = list(argv), dict(os.environ)

    def run(self, *args: str) -> int:
        code = subprocess.run([*self.argv, *args], env=self.env, close_fds=False).returncode
        return code if code >= 0 else 128 - code

    def capture(self, *args: str) -> subprocess.CompletedProcess[bytes]:
        env = self.env | {"LANGUAGE": "en"}
        return subprocess.run([*self.argv, *args], env=env, stdin=subprocess.DEVNULL, capture_output=True)

    def ask(self, *args: str) -> str:
        """Empty if git fails."""
        done = self.capture(*args)
        return "" if done.returncode else decode(done.stdout).removesuffix("\n")
