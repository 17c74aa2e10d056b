"""Who may talk to the studio: only its own page, at the address that it printed.

The token is the first part of every path. A cookie would also be sent to whatever else listens
on this machine, since browsers do not tell ports apart for cookies.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 4 << 20

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Stands before the whole application, and adds `HEADERS` to every answer."""

    def __init__(self, app: ASGIApp, *, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        suffix = "" if port == 80 else f":{port}"
        self._hosts = f"127.0.0.1{suffix}", f"localhost{suffix}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        # Another site can make its own name lead to this machine, but not hide that name.
        if (host := headers.get("host")) not in self._hosts:
            return PlainTextResponse("The studio answers only at the address that it printed.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The studio does not answer other sites.", 403)
        given = scope["raw_path"].removeprefix(b"/").partition(b"/")[0]
        if not secrets.compare_digest(given, self._token):
            advice = "Open the whole address that the studio printed. It is new at each start."
            return PlainTextResponse(advice, 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY:
            return PlainTextResponse("The request is too long, or does not give its length.", 413)
        return None
