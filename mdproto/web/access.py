"""Who may talk to the server: whoever has the token, from the page itself or from outside any browser."""

from __future__ import annotations

import re
from hmac import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mdproto.wording import Words
from mdproto.wording import servers as words

# Any port, so that `ssh -L` works. It is the name that a DNS-rebinding page cannot forge.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?", re.I)
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Access:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(Request(scope)) or self.app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host, path = request.headers.get("host", ""), request.scope["path"]
        if not _LOOPBACK.fullmatch(host):
            return _refuse(path, 403, words.WRONG_HOST)
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return _refuse(path, 403, words.ANOTHER_SITE)
        # Scripts and styles hold nothing of the project, and an `import` cannot carry a token.
        if path.startswith("/static/"):
            return None
        given = request.headers.get("authorization", "").removeprefix("Bearer ") or request.query_params.get(
            "token", ""
        )
        if not compare_digest(given.encode(), self.token.encode()):
            return _refuse(path, 401, words.BAD_TOKEN)
        return None


def _refuse(path: str, status: int, cause: Words) -> Response:
    fix = words.OPEN_THE_ADDRESS
    if path == "/":  # a person opened it, whose language is not known yet
        return PlainTextResponse(f"mdproto: {cause.en}. {fix.en}\n{fix.zh}\n", status)
    return JSONResponse({"ok": False, "error": cause(), "fix": fix(), "findings": []}, status)
