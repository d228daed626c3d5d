"""Git processes that stay open and answer many questions, for a supervisor that asks hundreds of them.

Git reads a ref afresh for each question, so no answer about a ref is kept. If a process cannot answer, the caller
runs an ordinary git command, which also gives the usual error.
"""

from __future__ import annotations

import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

from mdproto.git.run import encode, environment

T = TypeVar("T")
_LONGEST_LIFE = 60.0  # a process keeps packs open that `git gc` has deleted
_OPEN: dict[Path, Batch] = {}  # by the repository's common git folder


class Unanswered(Exception):
    """Ask git in the ordinary way."""


class Found(NamedTuple):
    oid: str
    size: int
    content: bytes


@contextmanager
def kept_open(common_dir: Path) -> Iterator[None]:
    """Inside this, the repository and its worktrees use one Batch."""
    _OPEN[common_dir] = batch = Batch(common_dir)
    try:
        yield
    finally:
        del _OPEN[common_dir]
        batch.close()


def of(common_dir: Path | None) -> Batch:
    if common_dir is None or common_dir not in _OPEN:
        raise Unanswered
    return _OPEN[common_dir]


def rest() -> None:
    """End the processes. The next question starts them again."""
    for batch in _OPEN.values():
        batch.close()


class Batch:
    """Any thread may ask."""

    def __init__(self, common_dir: Path) -> None:
        self._common_dir = common_dir
        self._lock = threading.RLock()
        self._processes: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        self._until = time.monotonic() + _LONGEST_LIFE
        self.answers: dict[tuple[str, ...], str | None] = {}  # about objects named by their ids, which never change

    def find(self, name: str, *, content: bool = False) -> Found | None:
        """The object that `name` names, if there is one."""
        if not name or name[0] == ":" or not name.isprintable():  # `:path` would read the index only once
            raise Unanswered

        def read(output: IO[bytes]) -> Found | None:
            line = _line(output)
            if line.endswith((b" missing", b" ambiguous")):
                return None
            oid, _, size = line.decode().split()
            body = output.read(int(size) + 1) if content else b""
            if content and len(body) <= int(size):
                raise EOFError
            return Found(oid, int(size), body[:-1])

        question = encode(f"{'contents' if content else 'info'} {name}\n")
        return self._ask(("cat-file", "--batch-command"), question, read)

    def make_tree(self, rows: bytes) -> str:
        """`rows` are as `git mktree -z` takes them."""
        return self._ask(("mktree", "-z", "--missing", "--batch"), rows + b"\0", _line).decode()

    def _ask(self, command: tuple[str, ...], question: bytes, read: Callable[[IO[bytes]], T]) -> T:
        with self._lock:
            if time.monotonic() > self._until:
                self.close()
            try:
                process = self._processes.get(command) or self._start(command)
                assert process.stdin
                assert process.stdout
                process.stdin.write(question)
                process.stdin.flush()
                return read(process.stdout)
            except (OSError, EOFError, ValueError):
                self.close()
                raise Unanswered from None
            except BaseException:
                self.close()  # or the rest of this answer would be taken for the next
                raise

    def _start(self, command: tuple[str, ...]) -> subprocess.Popen[bytes]:
        argv, pipe = ["git", "-C", str(self._common_dir), "--git-dir=.", *command], subprocess.PIPE
        process = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment())
        self._processes[command] = process
        return process

    def close(self) -> None:
        with self._lock:
            self.answers, self._until = {}, time.monotonic() + _LONGEST_LIFE
            while self._processes:
                with suppress(OSError), self._processes.popitem()[1]:  # it ends when its pipes are closed
                    pass


def _line(output: IO[bytes]) -> bytes:
    if not (line := output.readline()).endswith(b"\n"):
        raise EOFError
    return line[:-1]
