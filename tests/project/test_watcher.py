import shutil
import threading

import pytest
from watchdog.observers import Observer

from mdproto.project import watcher
from mdproto.project.project import Project
from mdproto.project.watcher import Watcher, project_folders
from mdproto.protocol.vocabulary import ZH
from tests.support import BOARD


class Bell:
    def __init__(self, repo, poll):
        self.rung, self.project = threading.Event(), Project.at(repo.root)
        self.watcher = Watcher(self.rung.set, poll=poll)

    def quiet(self):
        """Re-arm after each wake, as a loop does, until nothing more comes."""
        while True:
            self.rung.clear()
            self.watcher.watch(project_folders(self.project, ZH))
            if not self.rung.wait(0.15):
                return

    def rings_for(self, action):
        self.quiet()
        action()
        return self.rung.wait(20)


class OutOfWatches(Observer):
    def schedule(self, *_, **__):
        raise OSError(28, "inotify watch limit reached")


@pytest.fixture(params=["events", "poll", "refused"])
def bell(repo, request, monkeypatch):
    if request.param == "refused":
        monkeypatch.setattr(watcher, "Observer", OutOfWatches)
        monkeypatch.setattr(watcher, "POLL_SECONDS", 0.05)
    made = Bell(repo, 0.05 if request.param == "poll" else None)
    yield made
    made.watcher.close()


def test_a_folder_that_is_removed_or_renamed_and_comes_back_is_watched_again(bell, repo):
    folder, text = repo.root / "协作", repo.read()
    for number, remove in enumerate([lambda: shutil.rmtree(folder), lambda: folder.rename(repo.root / "old")]):
        assert bell.rings_for(lambda: (remove(), repo.write(BOARD, text)))  # noqa: B023
        assert bell.rings_for(lambda: repo.write(BOARD, f"{text}{number}"))  # noqa: B023


def test_a_branch_in_a_folder_is_seen_to_move_even_after_packing(bell, repo):
    repo.git("switch", "-qc", "team/board")
    commit = repo.git("commit-tree", "-m", "Next", "-p", "HEAD", "HEAD^{tree}")
    repo.git("pack-refs", "--all")
    assert bell.rings_for(lambda: repo.git("update-ref", "refs/heads/team/board", commit))
    assert bell.rings_for(lambda: repo.git("update-ref", "refs/heads/team/board", "main"))


def test_reading_wakes_nobody(bell):
    bell.quiet()
    with bell.project.locked():
        bell.quiet()
    bell.project.working()
    bell.project.committed(bell.project.repo.head())
    bell.project.repo.uncommitted_paths()
    assert not bell.rung.wait(0.3)
