"""What a push that keeps failing is called, in either language."""

import pytest

from mdproto import wording
from mdproto.git.remote import Raced, Rejected, Update
from mdproto.project.project import Project
from mdproto.project.remote.connection import Connection, Purpose


@pytest.fixture
def connection(repo, tmp_path):
    repo.git("init", "-q", "--bare", tmp_path / "server.git")
    repo.git("remote", "add", "origin", tmp_path / "server.git")
    return Connection(Project.at(repo.root), "origin", "refs/heads/main")


def push(connection):
    connection.push([Update(connection.branch, None, connection.project.repo.head())], Purpose())


@pytest.mark.parametrize(
    ("lang", "said"), [("en", "origin cannot update its refs: "), ("zh", "origin 无法更新它的引用：")]
)
def test_a_stale_lock_on_the_server_is_a_refusal_after_five_races(connection, tmp_path, monkeypatch, lang, said):
    monkeypatch.setattr(wording, "language", lambda: lang)
    (tmp_path / "server.git/refs/heads/main.lock").touch()
    for _ in range(5):
        with pytest.raises(Raced):
            push(connection)
    with pytest.raises(Rejected, match=f"^{said}.*main.lock"):
        push(connection)


@pytest.mark.parametrize(
    ("lang", "said"),
    [("en", "origin can be fetched from, but takes no push: "), ("zh", "可以从 origin 拉取，但它不接受推送：")],
)
def test_a_remote_that_only_serves_fetches_is_a_refusal(connection, repo, tmp_path, monkeypatch, lang, said):
    monkeypatch.setattr(wording, "language", lambda: lang)
    repo.git("remote", "set-url", "--push", "origin", tmp_path / "missing.git")
    with pytest.raises(Rejected, match=f"^{said}.*missing.git"):
        push(connection)
