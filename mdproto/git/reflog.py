"""Where a branch has been in this checkout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from mdproto.git.run import Git, encode

_FORMAT = "--format=%H%x01%gs%x01%(trailers:only,unfold)"


class Position(NamedTuple):
    commit: str
    how: str  # "commit", "pull", "reset", "mdproto" and the like; empty if git keeps no reflog
    trailers: dict[str, str]  # by key, in lower case


def positions(git: Git, ref: str, limit: int) -> list[Position]:
    """The latest first. With no reflog, the first parents stand in."""
    for walk in ("--walk-reflogs", "--first-parent"):
        if rows := git.items("log", "-z", walk, f"-n{limit}", _FORMAT, ref, "--"):
            return [_position(*row.split("\x01", 2)) for row in rows]
    return []


def _position(commit: str, message: str, trailers: str) -> Position:
    pairs = (line.partition(":") for line in trailers.split("\n"))
    how = "merge" if message.startswith("commit (merge)") else message.partition(":")[0].partition(" ")[0]
    return Position(commit, how, {key.strip().lower(): value.strip() for key, _, value in pairs})


def find_blobs(git: Git, names: Sequence[str]) -> list[tuple[str, int] | None]:
    """The id and size of each `OID` or `COMMIT:PATH`, if there is such a blob."""
    if not names:
        return []
    question = "--batch-check=%(objecttype) %(objectname) %(objectsize)"
    rows = (row.split(" ") for row in git.text("cat-file", question, stdin=encode("\n".join(names))).split("\n"))
    return [(row[1], int(row[2])) if row[0] == "blob" and row[-1].isdigit() else None for row in rows]
