"""Git's own HTTP backend on loopback, with logins, a log of pushes, and a way to break one login's connection."""

import base64
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

CUT = "cut"  # the connection drops
HANG = "hang"  # no answer comes
DENY = "deny"  # the password is wrong
MUTE = "mute"  # the next push to a branch is carried out, and its answer is lost
MUTE_THEN_CUT = "mute, then cut"


class Push(NamedTuple):
    arrived: float
    answered: float
    login: str
    refs: dict  # name: (old, new), with None for absent
    accepted: bool


class Server(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, bare, env, latency=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.bare, self.env, self.latency = bare, env, latency
        self.faults, self.pushes, self.requests = {}, [], Counter()
        self.fetches = []  # when, and by which login
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def url(self, login):
        return f"http://{login}:password@127.0.0.1:{self.server_port}/{login}/{self.bare.name}"

    def stop(self):
        self.faults.clear()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """Clients are killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server, body = self.server, self._body()
        login = self.path.split("/")[1]  # so that a connection can be cut before the client has said who it is
        server.requests[login] += 1
        time.sleep(server.latency)
        if server.faults.get(login) in (CUT, HANG):
            while server.faults.get(login) == HANG:
                time.sleep(0.05)
            return
        expected = "Basic " + base64.b64encode(f"{login}:password".encode()).decode()
        if self.headers.get("Authorization") != expected or server.faults.get(login) == DENY:
            self._answer(401, ['WWW-Authenticate: Basic realm="git"'], b"")
            return
        arrived = time.time()
        if self.path.endswith("/git-upload-pack"):
            server.fetches.append((arrived, login))
        head, _, output = self._backend(login, body).partition(b"\r\n\r\n")
        if self.path.endswith("/git-receive-pack") and (refs := _commands(body)):
            accepted = b"unpack ok" in output and b"ng refs/" not in output
            server.pushes.append(Push(arrived, time.time(), login, refs, accepted))
            if accepted and "refs/heads/main" in refs and (fault := server.faults.get(login)) in (MUTE, MUTE_THEN_CUT):
                server.faults[login] = CUT if fault == MUTE_THEN_CUT else None
                return
        headers = head.decode().split("\r\n")
        status = next((int(line.split()[1]) for line in headers if line.startswith("Status:")), 200)
        self._answer(status, headers, output)

    do_POST = do_GET

    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _backend(self, login, body):
        path, _, query = self.path.removeprefix(f"/{login}").partition("?")
        cgi = {
            "GIT_PROJECT_ROOT": str(self.server.bare.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": login,
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        return subprocess.run(
            ["git", "http-backend"], input=body, env=self.server.env | cgi, capture_output=True, start_new_session=True
        ).stdout

    def _answer(self, status, headers, body):
        with suppress(OSError):
            self.send_response(status)
            for header in headers:
                self.send_header(*header.split(": ", 1))
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)


def _commands(body):
    refs, at = {}, 0
    while size := int(body[at : at + 4] or b"0", 16):
        old, new, ref = body[at + 4 : at + size].partition(b"\0")[0].decode().split()
        refs[ref] = tuple(oid if oid.strip("0") else None for oid in (old, new))
        at += size
    return refs
