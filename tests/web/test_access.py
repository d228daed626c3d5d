import os
import signal
import socket
import sys

import psutil
import pytest

from tests.in_process import run_in_process
from tests.support import BOARD


@pytest.fixture
def server(serve_command):
    return serve_command()


def test_only_the_token_from_the_page_itself_gets_in(repo, server):
    anonymous = {"Authorization": ""}
    for path in ("/", "/events", "/api/board", "/api/agents", "/api/tasks/T112", "/api/tasks/T112/diff", "/nothing"):
        for token in ("", "wrong", "令牌", server.token[:-1]):
            response = server.http.get(path, params={"token": token}, headers=anonymous)
            assert response.status_code == 401
            assert "mdproto serve" in response.text

    def dispatch(**headers):
        return server.http.post("/api/verbs/dispatch", content='{"id": "T113"}', headers=json | headers).status_code

    json = {"Content-Type": "application/json"}
    assert dispatch(**anonymous) == 401
    for origin in ("https://other.example", "null", f"http://127.0.0.1:{server.port + 1}"):
        assert dispatch(Origin=origin) == 403
    for host in ("other.example", f"localhost.other.example:{server.port}"):
        assert dispatch(Host=host, Origin=f"http://{host}") == 403
    assert dispatch(**{"Content-Type": "text/plain"}) == 415
    assert server.http.get("/api/verbs/dispatch", params={"id": "T113"}).status_code == 405
    assert repo.state("T113") == "draft"

    page = server.http.get(server.url, headers=anonymous)
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert "set-cookie" not in page.headers
    for path in (
        "/static/%2e%2e/app.py",
        "/static/%2e%2e/api/board",
        "/api/runs/%2e%2e/output",
        "/api/runs/a%00/output",
    ):
        assert server.http.get(path).status_code == 404
    assert dispatch(Host="localhost:9000", Origin="http://localhost:9000") == 200  # through a tunnel

    sockets = psutil.Process(server.process.process.pid).net_connections()
    assert [tuple(s.laddr) for s in sockets if s.status == "LISTEN"] == [("127.0.0.1", server.port)]


def test_what_keeps_it_from_starting_is_named_with_its_fix(repo):
    run_in_process(repo)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Give another --port" in repo.mdproto("serve", "--port", taken.getsockname()[1], code=2).stderr
    assert "Did you mean Claude1?" in repo.mdproto("serve", "--port", "0", "--as", "Claud1", code=2).stderr
    without_extra = "import sys; sys.modules['uvicorn'] = None; from mdproto.cli.main import main; main()"
    advice = repo.run(sys.executable, "-c", without_extra, "serve", code=2).stderr
    assert "pip install" in advice
    assert "[web]" in advice
    (repo.root / BOARD).unlink()
    assert "mdproto init" in repo.mdproto("serve", "--port", "0", code=2).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can send a signal by a thread's id")
def test_ctrl_c_stops_it_whichever_thread_is_given_the_signal(server):
    server.get("board")
    os.kill(psutil.Process(server.process.process.pid).threads()[1].id, signal.SIGINT)
    assert server.process.process.wait(15) == 130
