"""One-word settings, read without the YAML and validation imports that `check` cannot afford."""

from __future__ import annotations

import re
from contextlib import suppress

from mdproto.errors import Problem
from mdproto.protocol.frontmatter import read_front_matter
from mdproto.protocol.snapshot import Snapshot


def plain_setting(snapshot: Snapshot, key: str, role: str | None = None) -> str | None:
    card = snapshot.card(role) if role else None
    for text in (card.text if card else "", snapshot.files.get(snapshot.layout.overview, "")):
        matter = read_front_matter(text)
        if key in matter.raw and not re.fullmatch(r"(?!(?i:null)$)[^\W_][\w./-]*", value := matter.word(key)):
            # Only YAML knows what this is: a value on the next line, a block, or none at all.
            from mdproto.project import settings

            with suppress(Problem):
                return getattr(settings.load(snapshot, role), key) or None
        if key in matter.raw and value:
            return value
    return None


def has_setting(snapshot: Snapshot, key: str) -> bool:
    """In the overview or on any card."""
    texts = snapshot.files.get(snapshot.layout.overview, ""), *(card.text for card in snapshot.cards)
    return any(key in read_front_matter(text).raw for text in texts)
