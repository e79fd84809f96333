"""What our two FastAPI applications share: the workspace, who calls, and errors as replies."""

from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError

from taskorder.api.bodies import BoundedRoute
from taskorder.api.replies import Reply, explained
from taskorder.errors import TaskorderError
from taskorder.team.person import Person
from taskorder.workspace import Workspace


async def _caller(request: Request) -> Person:
    person: Person = request.scope["person"]  # access.py put it there
    return person


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.scope["workspace"]
    return workspace


Caller = Annotated[Person, Depends(_caller)]
Served = Annotated[Workspace, Depends(_workspace)]


def application(**options: Any) -> FastAPI:
    # FastAPI's pages of documentation would load their scripts from another site.
    made = FastAPI(docs_url=None, redoc_url=None, **options)
    made.router.route_class = BoundedRoute
    made.add_exception_handler(TaskorderError, _explain)
    made.add_exception_handler(RequestValidationError, _explain)
    return made


async def _explain(request: Request, error: Exception) -> Reply:
    if not isinstance(error, RequestValidationError):
        return explained(error)
    faults = "; ".join(f"{'.'.join(map(str, fault['loc'])):.200}: {fault['msg']}" for fault in error.errors()[:5])
    is_in_body = any(fault["loc"][0] == "body" for fault in error.errors()[:5])
    advice = "A body is JSON, sent as application/json; see" if is_in_body else "See"
    return Reply({"detail": f"{faults}. {advice} /api/v1/openapi.json."}, 422)
