"""An error as one line, for the journal or a reason to wait."""

from __future__ import annotations

from mdproto.errors import Problem
from mdproto.wording.terms import with_fix


def explain(obstacle: Exception) -> str:
    if not isinstance(obstacle, Problem):
        return str(obstacle)
    return with_fix(obstacle.message, obstacle.fix)
