"""Putting a task's worktree away, without losing what git did not take."""

from __future__ import annotations

from mdproto.supervisor.journal import Journal
from mdproto.supervisor.workspace import Workspace


def retire(journal: Journal, space: Workspace) -> None:
    rescue(journal, space)
    space.retire()


def rescue(journal: Journal, space: Workspace) -> None:
    if folder := space.rescue_nested():
        message = f"{space.name} had work in a repository inside its worktree. It is kept in {folder}"
        journal.say("kept", message, needs_pm=True, task=space.name)
