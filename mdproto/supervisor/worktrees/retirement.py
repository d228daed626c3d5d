"""Removing a task's worktree, after saving what git did not take."""

from __future__ import annotations

import shutil
import time
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from mdproto.git import nested, status, submodules
from mdproto.git.own_stash import STASHES
from mdproto.git.run import Git
from mdproto.project import task_base, trailers
from mdproto.protocol.text import one_line
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.worktrees.leftovers import HUGE, Leftovers
from mdproto.supervisor.worktrees.worktree import Worktree, output_folder
from mdproto.wording import worktrees as words

_MOST_NAMED = 10
_OUTPUTS_KEPT = 10  # tasks


def retire(journal: Journal, worktree: Worktree) -> None:
    worktree.retire(rescue(journal, worktree))
    if worktree.home.code.commit_of(stash := STASHES + worktree.name):
        journal.say("stashed", words.STASH_KEPT(task=worktree.name, ref=stash), task=worktree.name)


def rescue(journal: Journal, worktree: Worktree) -> str | None:
    """Move what would go with the worktree to a folder beside it. If that is nothing, return its `tree_on_disk`."""
    folder, kept = worktree.path.with_name(f"{worktree.name}.{time.time_ns()}.kept"), []
    if not worktree.exists():
        if (worktree.path / ".git").exists():  # git cannot say which of these files it has
            worktree.path.rename(folder)
            journal.say("kept", words.KEPT_WHOLE(task=worktree.name, folder=folder), needs_pm=True, task=worktree.name)
        return None
    _hand_over_submodules(worktree)
    try:
        for path in nested.with_work(worktree.repo, worktree.home.code.commit_of(task_base.BASES + worktree.name)):
            _move(worktree.path / path, folder / path)
            (worktree.path / path).mkdir()
            kept.append(path)
        with status.own_index(worktree.repo) as index:
            leftovers = Leftovers(worktree.home.code.root, worktree.project, index)
            paths = list(leftovers.only_on_disk())
            tree = "" if paths or kept else worktree.repo.call("write-tree", env=index, ok=(0, 128)).stdout.decode()
        for path in paths:
            _move(worktree.path / path, folder / path)
            kept.append(path)
    finally:
        if kept:
            message = words.KEPT(task=worktree.name, paths=_listed(kept), folder=folder)
            journal.say("kept", message, needs_pm=True, task=worktree.name)
    _set_output_aside(journal, worktree, leftovers.output)
    return tree.strip() or None


def _set_output_aside(journal: Journal, worktree: Worktree, paths: Sequence[str]) -> None:
    """An ignored `build/` or `out/` may hold something written by hand, so a small one is kept for a while."""
    task, home = worktree.name, output_folder(worktree.home)
    small, room = [], HUGE
    for path in paths:
        if (size := _size(worktree.path / path, room)) <= room:
            small.append(path)
            room -= size
    if small:
        folder = home / f"{time.time_ns()}.{task}"
        for path in small:
            _move(worktree.path / path, folder / path)
        for old in sorted(home.iterdir())[:-_OUTPUTS_KEPT]:
            shutil.rmtree(old, ignore_errors=True)
        message = words.OUTPUT_SET_ASIDE(task=task, paths=_listed(small), folder=folder, count=_OUTPUTS_KEPT)
        journal.say("discarded", message, task=task)
    if large := [path for path in paths if path not in small]:
        journal.say("discarded", words.OUTPUT_GOES(task=task, paths=_listed(large)), task=task)


def _size(path: Path, limit: int) -> int:
    """The bytes at and below `path`, counted only until they pass `limit`."""
    size = 0
    for file in chain([path], () if path.is_symlink() else path.rglob("*")):
        size += file.lstat().st_size
        if size > limit:
            break
    return size


def _hand_over_submodules(worktree: Worktree) -> None:
    """Fetch each submodule's commit into the PM's copy, where `git submodule update` will need it."""
    for path in submodules.checked_out(worktree.repo):
        if (worktree.home.code.root / path / ".git").exists():
            theirs, wanted = Git(worktree.home.code.root / path), f"+HEAD:{trailers.RETIRED_BRANCHES}{worktree.name}"
            head = Git(worktree.path / path).maybe("rev-parse", "-q", "--verify", "HEAD")
            if head and theirs.maybe("cat-file", "-e", head) is None:
                theirs.call("fetch", "-q", "--no-tags", str(worktree.path / path), wanted, ok=(0, 1, 128))


def _move(path: Path, target: Path) -> None:
    if not path.is_symlink() and (path / ".git").exists():
        nested.move_out(path, target)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)


def _listed(paths: Sequence[str]) -> str:
    named, rest = ", ".join(one_line(path, 200) for path in paths[:_MOST_NAMED]), len(paths) - _MOST_NAMED
    return words.AND_MORE(paths=named, count=rest) if rest > 0 else named
