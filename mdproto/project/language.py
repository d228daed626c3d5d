"""The language that findings are worded in."""

from __future__ import annotations

import os
from pathlib import Path

from mdproto.git.run import decode
from mdproto.project.setting_values import setting_word
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.vocabulary import LAYOUTS, Lang

_ENOUGH_FOR_SETTINGS = 64 * 1024


def language(snapshot: Snapshot | None) -> Lang:
    """The project's `lang` setting, or else the locale."""
    setting = (setting_word(snapshot, "lang") or "").lower() if snapshot else ""
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return "zh" if (setting if setting in ("zh", "en") else locale.lower()).startswith("zh") else "en"


def language_at(folder: Path = Path()) -> Lang:
    """`language`, for a caller with no snapshot. It runs no git and never fails, so an error report can use it."""
    try:
        return language(_overview_around(folder.resolve()))
    except OSError:
        return language(None)


def _overview_around(folder: Path) -> Snapshot | None:
    for root in (folder, *folder.parents):
        for layout in LAYOUTS:
            if (root / layout.overview).is_file():
                with (root / layout.overview).open("rb") as overview:
                    return Snapshot({layout.overview: decode(overview.read(_ENOUGH_FOR_SETTINGS))}, layout)
        if (root / ".git").exists():
            break
    return None
