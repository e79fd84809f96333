"""Once an account exists, every request needs one. This stands before Streamlit's routes as well as ours."""

import asyncio
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from urllib.parse import urlencode

from anyio.to_thread import current_default_thread_limiter
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from taskorder.api.guard import UPLOADS, host_of
from taskorder.api.replies import refuse
from taskorder.errors import StorageError
from taskorder.runtime.locations import is_loopback
from taskorder.team.person import Person, Role
from taskorder.workspace import Workspace, people, serving_a_request

COOKIE = "taskorder_session"
RECHECK_SECONDS = 2
_OPEN_TO_ALL = ("/healthz", "/sign-in", "/sign-out")
_NO_ACCOUNT = "Without accounts, taskorder answers on its own computer only. Make one there: taskorder user add NAME"
_SIGN_IN = "Sign in first. A program sends a token, as the header Authorization: Bearer TOKEN."


class Access:
    """Hands the workspace and the person on to the routes, in the request's scope."""

    def __init__(self, app: ASGIApp, workspace: Workspace) -> None:
        self._app = app
        self._workspace = workspace

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["workspace"] = self._workspace
        if scope["type"] != "http":
            return await self._admit(scope, receive, send)
        with _patience_of_a_request():
            return await self._admit(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] in _OPEN_TO_ALL:
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        path = scope["path"]
        try:
            scope["person"] = person = await _identify(request)
        except StorageError as error:
            return await refuse(scope, receive, send, 503, str(error))
        if person is None and _wants_a_page(request):
            wanted = f"{path}?{request.url.query}".removesuffix("?")
            return await RedirectResponse(f"/sign-in?{urlencode({'next': wanted})}", 303)(scope, receive, send)
        if person is None:
            return await refuse(scope, receive, send, 401, _SIGN_IN)
        if person == people.OWNER and not _is_local(request):
            return await refuse(scope, receive, send, 403, _NO_ACCOUNT)
        if path.startswith(UPLOADS) and not person.may_act_as(Role.ANALYST):
            return await refuse(scope, receive, send, 403, "Uploading needs the role analyst or admin.")
        if scope["type"] == "websocket":
            return await self._app(scope, _while_signed_in(request, person, receive, send), send)
        return await self._app(scope, receive, send)


def _patience_of_a_request() -> AbstractContextManager[None]:
    """All routes share a few threads. For each that only waits to write, the pool gets one more, so reads go on."""
    loop = asyncio.get_running_loop()
    threads = current_default_thread_limiter()

    def grow(by: int) -> None:
        threads.total_tokens += by

    @contextmanager
    def stand_aside() -> Iterator[None]:
        loop.call_soon_threadsafe(grow, 1)
        try:
            yield
        finally:
            loop.call_soon_threadsafe(grow, -1)

    return serving_a_request(stand_aside)


async def _identify(request: HTTPConnection) -> Person | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    by_token = scheme.lower() == "bearer" and request.scope["path"].startswith("/api/")
    secret = token.strip() if by_token else request.cookies.get(COOKIE)
    return await run_in_threadpool(people.identify, request.scope["workspace"], secret)


def _wants_a_page(request: HTTPConnection) -> bool:
    return request.scope.get("method") == "GET" and "text/html" in request.headers.get("accept", "")


def _is_local(request: HTTPConnection) -> bool:
    return is_loopback(host_of(request.headers)) and request.client is not None and is_loopback(request.client.host)


def _while_signed_in(request: HTTPConnection, person: Person, receive: Receive, send: Send) -> Receive:
    """An open websocket would outlive a sign-out, so it is checked at each message, and while it is idle."""

    async def guarded() -> Message:
        arriving = asyncio.ensure_future(receive())
        try:
            while True:
                await asyncio.wait([arriving], timeout=RECHECK_SECONDS)
                arrived = arriving.done()
                with suppress(StorageError):  # the page itself says so, and can read nothing meanwhile
                    if await _identify(request) != person:
                        break
                if arrived:
                    return arriving.result()
        finally:
            arriving.cancel()
        with suppress(RuntimeError, OSError):  # it may be closed already
            await send({"type": "websocket.close", "code": 1008})
        return {"type": "websocket.disconnect", "code": 1008}

    return guarded
