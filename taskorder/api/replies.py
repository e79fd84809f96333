"""Replies in JSON. A refusal is a status, and one sentence under "detail"."""

import json
from typing import Any

from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from taskorder.errors import AccessError, ConflictError, GoneError, NotFoundError, OutdatedError, StorageError

_STATUS: dict[type[Exception], int] = {
    AccessError: 403,
    NotFoundError: 404,
    OutdatedError: 412,
    ConflictError: 409,
    GoneError: 410,
    StorageError: 503,
}


class Reply(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()  # as ASCII, it can quote any bad input


def explained(error: Exception) -> Reply:
    status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 422)
    return Reply({"detail": str(error)}, status)


async def refuse(scope: Scope, receive: Receive, send: Send, status: int, reason: str) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": 1008})
    else:
        headers = {"www-authenticate": "Bearer"} if status == 401 else None
        await Reply({"detail": reason}, status, headers)(scope, receive, send)
