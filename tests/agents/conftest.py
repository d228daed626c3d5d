import shutil
import tempfile
from pathlib import Path

import pytest

from tests.agents import clis
from tests.agents.model_server import ModelServer


@pytest.fixture(params=clis.APIS)
def name(request):
    """A test runs for every CLI, unless it parametrizes `name` itself."""
    return request.param


@pytest.fixture
def scratch():
    if not (clis.INSTALLED / "installed").exists():
        pytest.fail("The agent CLIs are not installed. Run tests/agents/install.sh.")
    # Codex's sandbox can write all of /tmp, which would hide a denial. A checkout would lend its AGENTS.md.
    folder = Path(tempfile.mkdtemp(prefix="mdproto-", dir="/var/tmp")).resolve()
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def model(name):
    with ModelServer(clis.APIS[name]) as server:
        yield server


@pytest.fixture
def cli(name, scratch, model):
    return clis.set_up(name, scratch, model.url)
