"""An error as one line, for the journal or a reason to wait."""

from __future__ import annotations

from mdproto.errors import Problem


def explain(obstacle: Exception) -> str:
    return f"{obstacle.message}. {obstacle.fix}".strip() if isinstance(obstacle, Problem) else str(obstacle)
