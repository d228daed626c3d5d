"""Being woken when files change. An event says only "read again": what changed is found by comparing text."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch
from watchdog.observers.polling import PollingObserver

from mdproto.project import storage
from mdproto.project.project import Project
from mdproto.protocol.vocabulary import Layout

POLL_SECONDS = 0.5
# Opening and closing a file are events too, and would make each read wake its reader.
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class _Armed(NamedTuple):
    identity: tuple[int, int]
    observer: BaseObserver
    watch: ObservedWatch


class _Handler(events.FileSystemEventHandler):
    def __init__(self, wake: Callable[[], None]) -> None:
        self.wake = wake
        self.gone: set[str] = set()

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.DirDeletedEvent):
            self.gone.add(os.fsdecode(event.src_path))
        self.wake()


class Watcher:
    """Calls `wake`, from any thread. With `poll`, it looks that often instead of asking the system for events."""

    def __init__(self, wake: Callable[[], None], *, poll: float | None = None) -> None:
        self._handler, self._poll = _Handler(wake), poll
        self._observers: dict[bool, BaseObserver] = {}
        self._armed: dict[Path, _Armed] = {}

    def watch(self, folders: Iterable[Path]) -> None:
        """Watch these folders and no others, none of them recursively. Call it again after each wake."""
        wanted = {folder: identity for folder in folders if (identity := _identity(folder))}
        # A watch dies with its folder, whose inode may be used again, and follows one that is renamed.
        gone = {self._handler.gone.pop() for _ in range(len(self._handler.gone))}
        for folder, armed in list(self._armed.items()):
            if wanted.get(folder) != armed.identity or os.path.realpath(folder) in gone:
                del self._armed[folder]
                with suppress(KeyError, OSError):
                    armed.observer.unschedule(armed.watch)
        new = [folder for folder in wanted if folder not in self._armed and self._arm(folder, wanted[folder])]
        if new:
            self._handler.wake()  # for what was written there before the watch began

    def close(self) -> None:
        for observer in self._observers.values():
            observer.stop()
            observer.join()
        self._observers.clear()
        self._armed.clear()

    def _arm(self, folder: Path, identity: tuple[int, int]) -> bool:
        for polling in (True,) if self._poll else (False, True):
            with suppress(OSError):  # the system is out of watches, or the folder has just gone
                observer = self._observer(polling=polling)
                watch = observer.schedule(self._handler, os.path.realpath(folder), event_filter=_WRITES)
                self._armed[folder] = _Armed(identity, observer, watch)
                return True
        return False

    def _observer(self, *, polling: bool) -> BaseObserver:
        if polling not in self._observers:
            observer = PollingObserver(timeout=self._poll or POLL_SECONDS) if polling else Observer()
            observer.start()
            self._observers[polling] = observer
        return self._observers[polling]


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        found = folder.stat()
    except OSError:
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISDIR(found.st_mode) else None


def project_folders(project: Project, layout: Layout) -> list[Path]:
    """Where a save, a commit or a branch switch shows. It runs no git, so it can be asked on every turn."""
    repo = project.repo
    folders = [project.root, *(project.root / name for name in layout.dirs)]
    folders += [Path(parent) for parent, _, _ in os.walk(project.root / layout.progress_dir)]
    folders += [
        repo.git_dir,
        repo.git_dir / "reftable",
        repo.common_dir / "reftable",
        repo.common_dir / "refs" / "heads",
    ]
    head = storage.read_text(repo.git_dir / "HEAD") or ""
    if head.startswith("ref: "):
        # `git pack-refs` removes the folders of a branch such as `team/board`, so each level is watched.
        folders += [repo.common_dir / parent for parent in Path(head[5:].strip()).parents[:-2]]
    return list(dict.fromkeys(folders))
