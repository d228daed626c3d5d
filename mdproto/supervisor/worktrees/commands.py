"""The commands that the PM has set to run in a worktree, and the secrets to hide in their output."""

from __future__ import annotations

import hashlib
import os

from mdproto.errors import Problem
from mdproto.posix.children import shell_argv
from mdproto.project import storage
from mdproto.project.settings import Settings
from mdproto.protocol.snapshot import Snapshot
from mdproto.runners.environment import role_environment
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.records import secrets
from mdproto.supervisor.records.run_records import Manifest
from mdproto.supervisor.worktrees.copies import copied_files


def test_command(files: Snapshot, settings: Settings, task: str | None) -> tuple[str, ...]:
    """A task's own test or, with no task, the full suite. `files` are the PM's committed ones."""
    found = files.board.get(task) if task else None
    command = ((found and found.accept) or settings.accept) if task else (settings.verify or settings.accept)
    return shell_argv(command) if command and isinstance(command, str) else tuple(command or ())


def commands_of(checkout: Checkout, role: str | None, task: str | None) -> dict[str, str]:
    """Digests of what a pass depends on. A record's `argv` will not do, since secrets are masked in it."""
    settings = checkout.settings(role)
    commands = {"accept": test_command(checkout.files, settings, task), "setup": settings.setup}
    return {name: digest(argv) for name, argv in commands.items()}


def digest(argv: tuple[str, ...]) -> str:
    return hashlib.sha256(ascii(argv).encode()).hexdigest()[:16]


def changed_since(checkout: Checkout, test: Manifest, role: str | None) -> str:
    """The setting that is no longer what this test ran with, if there is one."""
    task = next(iter(test.tasks), None)
    if not test.process.ran_with:
        command = test_command(checkout.files, checkout.settings(role), task)
        return "" if test.process.argv == tuple(map(secrets.Masker(known_secrets(checkout)), command)) else "accept"
    return next(
        (name for name, now in commands_of(checkout, role, task).items() if test.process.ran_with.get(name) != now), ""
    )


def known_secrets(checkout: Checkout) -> list[str]:
    """The secrets in the environment, and in the files that are copied into worktrees."""
    found = secrets.secrets_in(os.environ)
    for role in checkout.files.roles.values():
        settings = checkout.settings(role)
        try:
            found += secrets.secrets_in(role_environment(os.environ, settings.env)) if settings.env else []
            files = [path for path in copied_files(checkout.project, settings.copy_files) if "env" in path.name.lower()]
        except Problem:
            continue
        found += [s for path in files[:20] for s in secrets.secrets_in(secrets.dotenv(storage.read_text(path) or ""))]
    return found
