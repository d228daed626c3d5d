"""Telling a file that is half written from one whose end was deleted on purpose."""

from __future__ import annotations

import re

from mdproto.protocol.board import Board
from mdproto.protocol.page import squeeze
from mdproto.protocol.states import REMOVABLE

_HEADING = re.compile(r"^#{1,6}\s", re.M)
_STRAY_BYTES = "\r" + "".join(map(chr, range(0xDC80, 0xDD00)))
_ANCHOR = 40  # characters of the new end that are looked for in the old text


def stops_short(old: str, new: str, *, board: bool) -> bool:
    """Whether `new` is empty, or is `old` cut off where nobody would cut it on purpose."""
    if not new.strip("\ufeff \t\r\n"):
        return bool(old.strip())
    # Git may have converted the line ends, and the cut may fall inside a character.
    old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n").rstrip(_STRAY_BYTES)
    cut = _place_of_end(old, new)
    lost = old[cut:] if cut else ""
    if not lost.strip():
        return False
    if not new.endswith("\n") and old.endswith("\n") and lost[0] != "\n":
        return True
    if board:
        return _cuts_tasks(old, new, cut)
    return bool(_HEADING.search(lost)) and not _was_moved(lost, new)


def _place_of_end(old: str, new: str) -> int:
    """Where `old` has the text that `new` ends with, or 0."""
    if old.startswith(new):
        return len(new)
    if old.rstrip()[-_ANCHOR:] in new:
        return 0
    end = new[-_ANCHOR:]
    # Boards repeat themselves, so of several places the one at the same distance from the top is taken.
    places = (old.rfind(end, 0, len(new) + _ANCHOR // 2), old.find(end, max(0, len(new) - _ANCHOR)))
    return min((at + len(end) for at in places if at >= 0), key=lambda at: abs(at - len(new)), default=0)


def _cuts_tasks(old: str, new: str, cut: int) -> bool:
    before, after = Board.of(old), Board.of(new)
    lost = [key for key, (start, _) in before.spans.items() if start >= cut]
    if not lost or any(key in after for key in lost):
        return False
    inside_a_task = any(start < cut < end and old[cut:end].strip() for start, end in before.spans.values())
    # One task that is gone is judged as a removal. Several, one of them under way, were not meant.
    return inside_a_task or (len(lost) > 1 and any(before[key].state not in REMOVABLE for key in lost))


def _was_moved(lost: str, new: str) -> bool:
    return squeeze(lost) in squeeze(new)
