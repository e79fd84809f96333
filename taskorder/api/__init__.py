"""HTTP routes beside Streamlit's own. /api/v1 is public. /ui serves the Fill page alone, and may change."""

from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Mount, Route

from taskorder.api import drafts, public, sign_in
from taskorder.api.access import Access
from taskorder.api.guard import Guard
from taskorder.api.replies import application


def routes() -> list[BaseRoute]:
    return [
        Mount("/ui", application(drafts.router, openapi_url=None)),
        Mount("/api/v1", application(public.router, title="taskorder", version="1")),
        Route("/healthz", public.health),
        Route("/sign-in", sign_in.page, methods=["GET", "POST"]),
        Route("/sign-out", sign_in.sign_out, methods=["POST"]),
    ]


def middleware() -> list[Middleware]:
    """Outermost first."""
    return [Middleware(Guard), Middleware(Access)]
