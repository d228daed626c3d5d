"""Making a signed commit. The signer never prompts, and is never waited for long."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path

from mdproto.errors import Busy
from mdproto.git.run import Git, decode, environment
from mdproto.posix.groups import run_unattended
from mdproto.wording import repository as words

PATIENCE = 10.0
_REST = 20.0
_silent_at: dict[Path, float] = {}


class CannotSign(Busy):
    def __init__(self, cause: str) -> None:
        super().__init__(words.CANNOT_SIGN(cause=cause), words.UNLOCK_THE_KEY())
        self.cause = cause


def signed_commit(git: Git, args: tuple[str, ...], message: bytes) -> str:
    """Run `args`, a `commit-tree` command."""
    started = time.monotonic()
    # One write after another, each waiting in vain, would leave a supervisor no time to see a stop signal.
    if started - _silent_at.get(git.root, float("-inf")) < _REST:
        raise CannotSign(words.SIGNER_IS_SILENT())
    # With GPG_TTY, gpg's agent would draw its prompt over whatever that terminal shows.
    environ = environment({"SSH_ASKPASS_REQUIRE": "never", "GPG_TTY": ""})
    with tempfile.NamedTemporaryFile(prefix="mdproto-") as file:
        file.write(message)
        file.flush()
        argv = ["git", "-C", str(git.root), *args, "-S", "-F", file.name]
        done = run_unattended(argv, environ, lambda: time.monotonic() - started > PATIENCE)
    if not done:
        _silent_at[git.root] = time.monotonic()
        raise CannotSign(words.SIGNER_IS_SILENT())
    if done.returncode:
        lines = (line for line in decode(done.stderr).splitlines() if not line.startswith("[GNUPG:]"))
        raise CannotSign(" ".join(" ".join(lines).split())[:500])
    return decode(done.stdout).strip()
