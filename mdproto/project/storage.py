"""Atomic writes, and the versioned JSON records that mdproto keeps."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mdproto.errors import Problem
from mdproto.git.run import decode, encode

Upgrade = Callable[[dict[str, Any]], dict[str, Any]]


class Format(NamedTuple):
    """One kind of record. When its shape changes, it gains a step from the last version to the new one."""

    upgrades: tuple[Upgrade, ...] = ()

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def upgraded(self, record: object, source: object) -> dict[str, Any]:
        version = record.pop("version", 1) if isinstance(record, dict) else None
        if not isinstance(record, dict) or not isinstance(version, int) or version < 1:
            from mdproto.wording import records as words

            raise ValueError(words.NOT_JSON())
        if version > self.version:
            from mdproto.wording import records as words

            raise Problem(words.TOO_NEW(path=source), words.UPGRADE())
        for upgrade in self.upgrades[version - 1 :]:
            record = upgrade(record)
        return record


FIRST = Format()  # of every record whose shape has never changed


def read_text(path: Path) -> str | None:
    try:
        return decode(path.read_bytes())
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return None


def write_text(path: Path, text: str, *, unless: Callable[[], bool] = bool, durable: bool = False) -> bool:
    """Replace the file in one step, `unless` a last look says not to."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(encode(text))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode)
        if unless():
            return False
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return True


def remove_drafts(path: Path) -> None:
    """Delete the temporary files that a killed writer of this file left behind."""
    for draft in path.parent.glob(f".*.{'[0-9a-f]' * 8}.tmp"):
        if draft.name.startswith(f".{path.name}."):
            draft.unlink(missing_ok=True)


def same_text(first: str | None, second: str | None) -> bool:
    """Equal but for line ends, which git may convert between a commit and the disk."""
    if first == second or first is None or second is None:
        return first == second
    return first.replace("\r\n", "\n") == second.replace("\r\n", "\n")


def update_text(path: Path, change: Callable[[str | None], str | None]) -> tuple[str | None, str | None]:
    """Rewrite a file that an editor may be saving at the same moment, and return its old and new text.

    None is an absent file.
    """
    while True:
        old = read_text(path)
        new = change(old)
        if new == old:
            return old, new
        if new is None:
            path.unlink(missing_ok=True)
            return old, new
        if write_text(path, new, unless=lambda: read_text(path) != old, durable=True):  # noqa: B023
            return old, new


def write_record(path: Path, record: Mapping[str, Any], *, durable: bool = False, format: Format = FIRST) -> None:
    import json

    write_text(path, json.dumps({"version": format.version, **record}), durable=durable)


def read_record(path: Path, format: Format = FIRST, *, strict: bool = False) -> dict[str, Any] | None:
    """The record, migrated. None if it is missing or damaged; with `strict`, a damaged one raises ValueError."""
    if (text := read_text(path)) is None:
        return None
    import json  # most commits are checked without it

    try:
        return format.upgraded(json.loads(text), path)
    except ValueError:
        if strict:
            raise
        return None


def read_cache(path: Path) -> dict[str, Any] | None:
    """Read a record that can be rebuilt. None also if a later release wrote it, or if it cannot be opened."""
    try:
        return read_record(path)
    except (Problem, OSError):
        return None
