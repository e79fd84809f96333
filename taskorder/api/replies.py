"""Errors as replies: a status, and one sentence under "detail"."""

import json
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from taskorder.errors import AccessError, ConflictError, NotFoundError, StorageError, TaskorderError

_STATUS: dict[type[Exception], int] = {AccessError: 403, NotFoundError: 404, ConflictError: 409, StorageError: 503}


class Reply(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()  # as ASCII, it can quote any bad input


def application(router: APIRouter, **options: Any) -> FastAPI:
    # FastAPI's pages of documentation would load their scripts from another site.
    made = FastAPI(docs_url=None, redoc_url=None, **options)
    made.add_exception_handler(TaskorderError, _explain)
    made.add_exception_handler(RequestValidationError, _explain)
    made.include_router(router)
    return made


async def refuse(scope: Scope, receive: Receive, send: Send, status: int, reason: str) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": 1008})
    else:
        await Reply({"detail": reason}, status, {"www-authenticate": "Bearer"} if status == 401 else None)(
            scope, receive, send
        )


async def _explain(request: Request, error: Exception) -> Reply:
    if not isinstance(error, RequestValidationError):
        return Reply({"detail": str(error)}, _STATUS.get(type(error), 422))
    faults = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
    return Reply({"detail": f"{faults}. A body is JSON, sent as application/json; see /api/v1/openapi.json."}, 422)
