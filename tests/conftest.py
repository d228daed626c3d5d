import os
import shutil
import signal

import pytest
from hypothesis import settings

from tests.support import DATA, Repo, clean_environment

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

Repo.preloads = True

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest test goes first, or the other workers would be idle while it ends."""
    items.sort(key=lambda item: item.path.parent.name != "upgrade")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty folder whose path has a space and Chinese. This process gets the clean environment too."""
    env = clean_environment(tmp_path / "home")
    for name in [name for name in os.environ if name not in env and not name.startswith("PYTEST")]:
        monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    root = tmp_path.resolve() / "我的 project"
    root.mkdir()
    made = Repo(root, env)
    yield made
    for background in made.started:
        background.interrupt()


@pytest.fixture
def repo(folder):
    """The sample project, committed, with the PM as the configured role and no hook."""
    shutil.copytree(DATA / "project", folder.root, dirs_exist_ok=True)
    folder.git("init", "-q")
    folder.git("config", "mdproto.role", "PM")
    folder.commit("Start")
    return folder
