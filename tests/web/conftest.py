import os
import shutil

import pytest

from tests.supervisor.team import team  # noqa: F401
from tests.web.served import Served

# Looked up now, since the `folder` fixture gives each test a bare PATH.
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture
def serve(repo):
    started = []

    def start(*args, env=None):
        started.append(Served(repo, *args, env=env))
        return started[-1]

    yield start
    for server in started:
        server.http.close()
        server.process.interrupt()
        assert "Traceback" not in server.process.output


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    assert CHROMIUM, "Install Chromium (Debian: chromium), or set CHROMIUM to its path."
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Open a server's page. A script error, a breach of the CSP or a request to another host fails the test."""
    pages, faults = [], []

    def open_page(server, **options):
        page = browser.new_page(**{"locale": "en-US", "viewport": {"width": 1440, "height": 900}, **options})
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(server.origin) or faults.append(request.url))
        page.goto(server.url)
        page.wait_for_selector(".column")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
