"""Reading history."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mdproto.git.run import Git, decode

_FORMAT = "--format=%x00%x00%H%x00%P%x00%ct%x00%s%x01%(trailers:only,unfold)%x01"
_PLAIN = ("--no-show-signature", "--no-notes", "--no-color", "--encoding=UTF-8")


class Commit(NamedTuple):
    oid: str
    parents: tuple[str, ...]
    time: int
    subject: str
    trailers: tuple[tuple[str, str], ...]
    blobs: tuple[str | None, str | None]  # of the one path asked for, before and after

    def values(self, key: str) -> list[str]:
        return [value for name, value in self.trailers if name.lower() == key.lower()]


def commits(git: Git, *selection: str, path: str | None = None) -> Iterator[Commit]:
    """What `git log` lists. With `path`, the commits that change it: a merge, once for each parent it differs from."""
    only = ("--raw", "--diff-merges=separate", "--root", "--no-abbrev", "--no-renames", "--no-follow", "--full-history")
    output = git.call("log", _FORMAT, *_PLAIN, *(only if path else ()), *selection, "--", *([path] if path else []))
    cells = decode(output.stdout).split("\0")[1:]
    for at in range(0, len(cells), 5):
        _, oid, parents, time, rest = cells[at : at + 5]
        subject, trailers, raw = rest.rsplit("\x01", 2)
        pairs = (line.partition(":") for line in trailers.split("\n") if line)
        if path and not raw.strip():
            continue  # a merge that leaves the path as its parents have it
        old, new = (oid if oid.strip("0") else None for oid in raw.split()[2:4] or ("", ""))
        found = tuple((key.strip(), value.strip()) for key, _, value in pairs)
        yield Commit(oid, tuple(parents.split()), int(time), subject, found, (old, new))
