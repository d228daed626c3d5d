import pytest

from tests.remote.fleet import Fleet


@pytest.fixture
def fleet(repo):
    made = Fleet(repo)
    yield made
    made.close()
