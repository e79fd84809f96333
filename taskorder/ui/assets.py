"""Serving the Fill page's scripts, and its address."""

from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

STATIC = Path(__file__).with_name("static")
FILL_CLIENT = Path(__file__).parents[1] / "fill_client"


class _Scripts(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["cache-control"] = "no-cache"  # or an upgraded server would meet old scripts
        if str(arguments[0]).endswith(".js"):
            response.headers["content-type"] = "text/javascript; charset=utf-8"  # Windows may guess text/plain
        return response


def routes() -> list[BaseRoute]:
    return [Mount("/ui-static", _Scripts(directory=FILL_CLIENT)), Route("/fill", _to_first_page)]


def _to_first_page(request: Request) -> Response:
    """Streamlit gives every page its own path, except the first."""
    return RedirectResponse(request.url.replace(path="/"))
