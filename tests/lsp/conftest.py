import pytest

from tests.in_process import run_in_process
from tests.lsp.client import Editor
from tests.support import BOARD, clean_environment


@pytest.fixture(scope="session")
def editor(tmp_path_factory):
    """One server for many projects, since it takes most of a second to start."""
    with Editor(clean_environment(tmp_path_factory.mktemp("home"))) as started:
        yield started


@pytest.fixture
def opened(editor, repo):
    """Opens a file of `repo` as a role, after committing `text` to it."""
    documents = []
    run_in_process(repo)

    def open_(role="PM", text=None, path=BOARD):
        repo.git("config", "mdproto.role", role)
        if text is not None:
            repo.write(path, text)
            repo.commit()
        documents.append(editor.open(repo.root / path))
        return documents[-1]

    yield open_
    for document in documents:
        document.close()
