"""Failures that the user can mend."""


class Problem(Exception):
    """Bad usage, settings or input: a cause and its fix, never a traceback."""

    exit_code = 2

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix


class Busy(Problem):
    """Someone else is in the way for now. Nothing was changed, and a later try may succeed."""

    exit_code = 1
