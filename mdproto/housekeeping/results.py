"""What one of the doctor's checks found."""

from __future__ import annotations

from typing import Literal, NamedTuple

from mdproto.errors import Problem


class Result(NamedTuple):
    check: str
    status: Literal["ok", "warning", "error"]
    message: str
    fix: str | None = None


def failed(name: str, problem: Problem) -> Result:
    return Result(name, "error", problem.message, problem.fix)
