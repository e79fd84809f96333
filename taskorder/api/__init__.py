"""HTTP routes beside Streamlit's own. /api/v1 is public. /ui serves the Fill page alone, and may change."""

import pkgutil

from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from taskorder.api import health, sign_in
from taskorder.api.access import Access
from taskorder.api.guard import Guard
from taskorder.api.site import Site
from taskorder.runtime import startup


def routes() -> list[BaseRoute]:
    return [
        Mount("/ui", _LoadedLate("taskorder.api.drafts:app")),
        Mount("/api/v1", _LoadedLate("taskorder.api.public:app")),
        Route("/healthz", health.check),
        Route("/sign-in", sign_in.page, methods=["GET", "POST"]),
        Route("/sign-out", sign_in.sign_out, methods=["POST"]),
    ]


def middleware(site: Site) -> list[Middleware]:
    """Outermost first."""
    return [Middleware(Guard, site.hosts), Middleware(Access, site.workspace)]


class _LoadedLate:
    """An application that is imported at its first request, so that the server need not wait for it to listen."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._app: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._app = self._app or await run_in_threadpool(self._load)
        await self._app(scope, receive, send)

    def _load(self) -> ASGIApp:
        startup.wait_for_preload()
        app: ASGIApp = pkgutil.resolve_name(self._name)
        return app
