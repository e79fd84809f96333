"""Refusing requests that do not come from this computer's own pages.

Without it, any web site open in the same browser could send answers, or read records by DNS rebinding.
It runs before Streamlit, which would look up the computer's public address on seeing a foreign Origin.
"""

import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_BODY_BYTES = 8_000_000
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_UPLOADS = "/_stcore/upload_file/"  # Streamlit limits these itself


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else _refusal(Headers(scope=scope), scope["path"])
        if refusal is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            status, reason = refusal
            await JSONResponse({"detail": reason}, status)(scope, receive, send)


def _refusal(headers: Headers, path: str) -> tuple[int, str] | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _LOOPBACK.fullmatch(host):
        return 403, "taskorder answers on this computer only. Open it at 127.0.0.1 or localhost."
    if origin is not None and origin.partition("://")[2].lower() != host.lower():
        return 403, "This request came from another web site. Open taskorder's own page."
    if "transfer-encoding" in headers:
        return 411, "Send the request with a Content-Length header."
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES and not path.startswith(_UPLOADS):
        return 413, f"That is more than {MAX_BODY_BYTES // 10**6} MB of text. Shorten it and try again."
    return None
