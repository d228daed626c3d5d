"""Failures that the user can mend."""

from typing import Literal


class Problem(Exception):
    """Bad usage, settings or input: a cause and its fix, never a traceback."""

    exit_code = 2

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix

    def words(self, lang: Literal["zh", "en"]) -> tuple[str, str]:
        """The message and the fix. Only the judge's refusals are worded in Chinese too."""
        return self.message, self.fix


class Busy(Problem):
    """Someone else is in the way for now. Nothing was changed, and a later try may succeed."""

    exit_code = 1
