"""HTTP routes beside Streamlit's own. Those under /ui serve the Fill page alone, and may change in any release."""

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from starlette.routing import Mount

from taskorder.api import drafts
from taskorder.api.guard import Guard as Guard
from taskorder.errors import ConflictError, NotFoundError, StorageError, TaskorderError

_STATUS: dict[type[Exception], int] = {NotFoundError: 404, ConflictError: 409, StorageError: 503}


def routes() -> list[Mount]:
    page = FastAPI(openapi_url=None, exception_handlers={TaskorderError: _explain})
    page.include_router(drafts.router)
    return [Mount("/ui", page)]


async def _explain(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, _STATUS.get(type(error), 422))
