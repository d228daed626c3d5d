"""An error as one line, for the journal or a reason to wait."""

from __future__ import annotations

from mdproto.errors import Problem
from mdproto.wording import supervising as words


def explain(obstacle: Exception) -> str:
    if not isinstance(obstacle, Problem):
        return str(obstacle)
    return words.CAUSE_AND_FIX(cause=obstacle.message, fix=obstacle.fix).strip()
