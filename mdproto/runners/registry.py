"""The runners by name. Each is imported only when a card asks for it."""

from __future__ import annotations

import shutil
from importlib import import_module

from mdproto.errors import Problem
from mdproto.runners.base import Runner

# Each name is also the CLI's executable, and a module here with a RUNNER.
AGENT_CLIS = ("claude", "codex", "gemini", "opencode")
NAMES = ("command", *AGENT_CLIS)


def runner(name: str) -> Runner:
    if name not in NAMES:
        raise Problem(f"there is no runner `{name}`", f"Set `runner` to one of: {', '.join(NAMES)}.")
    found: Runner = import_module(f"mdproto.runners.{name}").RUNNER
    return found


def installed() -> list[str]:
    """The agent CLIs on PATH. None of them is run."""
    return [name for name in AGENT_CLIS if shutil.which(name)]
