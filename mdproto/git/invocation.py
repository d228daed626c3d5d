"""The git command that runs a hook, and those that are running in a checkout."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from mdproto.git.repository import Repository
from mdproto.posix.caller import ancestor_ids, commands_in, git_arguments

_GLOBAL_WITH_VALUE = ("-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env")
_COMMIT_WITH_VALUE = re.compile(r"-[aeinopqsvz]*[mFCct]|--(?:mes(?:s|sa|sag|sage)?|file|author|date|trailer|template)")
# These put unstaged edits aside while they run, under any hook or by hand.
_HOOK_MANAGER = re.compile(
    r"(?:(?:python[\d.]*|node) (?:-\w )*(?:-m)?)?(pre[-_]commit|prek|lefthook|lint-staged)(?:\.js)?(?: |$)", re.I
)


def in_commit_hook() -> bool:
    return bool(os.environ.get("GIT_INDEX_FILE"))


def index_being_committed(repo: Repository) -> Path | None:
    """The index that the hook was given: `commit -a` and `commit PATH` each make their own."""
    return repo.root / os.environ["GIT_INDEX_FILE"] if in_commit_hook() else None


def running_command() -> list[str]:
    """The git command whose commit hook this is, and its arguments: `["commit", "-a"]`."""
    return _command(git_arguments() if in_commit_hook() else ())


def commit_under_way(repo: Repository, *, or_our_own: bool = False) -> str | None:
    """The name of a running commit or hook manager, which may have put edits aside.

    Git leaves no sign of one on disk and often holds no lock, so processes are looked at.
    """
    for pid, argv in commands_in(repo.root):
        names = [os.path.basename(word) for word in argv[:4]]
        if names[:1] == ["git"] and (command := _command(argv[1:])[:1]) in (["commit"], ["merge"]):
            name = f"git {command[0]}"
        elif manager := _HOOK_MANAGER.match(" ".join(names)):
            name = manager[1].replace("_", "-")
        else:
            continue
        if or_our_own or pid not in ancestor_ids():
            return name
    return None


def _command(git_arguments: Sequence[str]) -> list[str]:
    arguments = iter(git_arguments)
    for argument in arguments:
        if argument in _GLOBAL_WITH_VALUE:
            next(arguments, None)
        elif not argument.startswith("-"):
            return [argument, *arguments]
    return []


def is_amend(command: Sequence[str]) -> bool:
    """Read from the command line, since git tells no hook about `--amend -m`."""
    amend = False
    for option in _options(command[1:]) if command and command[0] == "commit" else ():
        if len(option) > 3 and "--amend".startswith(option):
            amend = True
        elif len(option) > 6 and "--no-amend".startswith(option):
            amend = False
    return amend


def _options(arguments: Sequence[str]) -> Iterator[str]:
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            return
        yield argument
        if _COMMIT_WITH_VALUE.fullmatch(argument):
            next(rest, None)


def merge_heads(repo: Repository) -> list[str]:
    path = repo.git_dir / "MERGE_HEAD"
    return path.read_text().split() if path.exists() else []


def being_picked(repo: Repository) -> str | None:
    """The commit whose cherry-pick or rebase stopped at a conflict."""
    rebasing = repo.operation() == "rebase" and not (repo.git_dir / "rebase-merge" / "amend").exists()
    if rebasing:
        return repo.commit_of("REBASE_HEAD")
    return repo.commit_of("CHERRY_PICK_HEAD") if repo.has_mark("CHERRY_PICK_HEAD") else None
