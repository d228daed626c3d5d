"""Starting and stopping the server."""

from __future__ import annotations

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn

from mdproto.errors import Problem
from mdproto.project.actor import Actor
from mdproto.project.project import Project
from mdproto.project.verbs.transaction import require_role
from mdproto.web.access import Access
from mdproto.web.agents import Agents
from mdproto.web.app import Routes
from mdproto.web.events import Events
from mdproto.web.following import following
from mdproto.web.mirror import Mirror
from mdproto.wording import servers as words

HOST = "127.0.0.1"
USUAL_PORT = 7423


@contextmanager
def serving(project: Project, actor: Actor, port: int | None = None) -> Iterator[str]:
    """Serve the page from background threads, and give its URL. Port 0 is any free one; None tries the usual first."""
    with _listen(port) as listener:
        events, token = Events(), secrets.token_urlsafe(24)
        mirror = Mirror(Project(project.repo), actor, events)
        for role in actor.roles:
            require_role(mirror.view.shown, role)
        agents = Agents(mirror.project, events)
        agents.refresh(mirror.view.shown)
        config = uvicorn.Config(
            Access(Routes(mirror, agents, events, actor).application(), token),
            access_log=False,  # it would hold the token
            lifespan="off",
            log_config=None,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
            ws="none",
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://{HOST}:{listener.getsockname()[1]}/?token={token}"
        with following(mirror, agents, actor):
            thread.start()
            try:
                yield url
            finally:
                events.close()
                server.should_exit = True
                thread.join()


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(Problem):
            return _listen(USUAL_PORT)
    try:
        listener = socket.create_server((HOST, port or 0))
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise Problem(words.CANNOT_LISTEN(port=port, cause=cause), words.ANOTHER_PORT()) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's body waits 40 ms for an ACK
    return listener
