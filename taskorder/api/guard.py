"""Refusing requests that are too large, or that do not come from our own pages.

Without it, any web site open in the same browser could send answers, or read records by DNS rebinding.
It runs before Streamlit, which would look up the computer's public address on seeing a foreign Origin.
"""

import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from taskorder.api.replies import refuse
from taskorder.documents import formats
from taskorder.runtime.locations import is_loopback

MAX_BODY_BYTES = 8_000_000
MAX_SIGN_IN_BYTES = 10_000
MAX_UPLOAD_BYTES = 510 * 2**20
UPLOADS = "/_stcore/upload_file/"
_DOCUMENT_UPLOADS = re.compile("/ui/documents|/api/v1/forms/[^/]+/documents")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^\s:/@\[\]]+))(:\d+)?")


class Guard:
    def __init__(self, app: ASGIApp, hosts: frozenset[str]) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and (refusal := _refusal(Headers(scope=scope), scope["path"], self._hosts)):
            await refuse(scope, receive, send, *refusal)
        else:
            await self._app(scope, receive, send)


def host_of(headers: Headers) -> str:
    """Without its port. Empty if the header is malformed."""
    match = _HOST.fullmatch(headers.get("host", "").lower())
    return match[1] or match[2] if match else ""


def _refusal(headers: Headers, path: str, hosts: frozenset[str]) -> tuple[int, str] | None:
    host, origin = host_of(headers), headers.get("origin")
    if not is_loopback(host) and host not in hosts:
        return (
            403,
            "taskorder does not answer under this name. Open it at 127.0.0.1, or start it with --allow-host NAME.",
        )
    if origin is not None and origin.partition("://")[2].lower() != headers["host"].lower():
        return 403, "This request came from another web site. Open taskorder's own page."
    if "\n" in path:  # Starlette's mounts do not match it, so Streamlit would answer in the API's place
        return 404, "There is nothing at this address, which has a line break in it. Check the form's name."
    if "transfer-encoding" in headers:
        return 411, "Send the request with a Content-Length header."
    most = MAX_UPLOAD_BYTES if path.startswith(UPLOADS) else MAX_BODY_BYTES
    most = formats.MAX_BYTES if _DOCUMENT_UPLOADS.fullmatch(path) else most
    length = int(headers.get("content-length", 0))
    if length > most:
        return 413, f"That is more than {most // 10**6} MB. Shorten it and try again."
    if path == "/sign-in" and length > MAX_SIGN_IN_BYTES:  # strangers reach it, and may be many
        return 413, "That name and password are too long. Check them and try again."
    return None
