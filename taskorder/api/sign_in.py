"""The sign-in page. It is plain HTML, since a stranger must not reach Streamlit at all."""

import html
import re
from contextlib import suppress
from pathlib import Path
from string import Template
from urllib.parse import parse_qsl

import anyio
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from taskorder.api.access import COOKIE
from taskorder.errors import AccessError, StorageError
from taskorder.workspace import people

_PAGE = Template(Path(__file__).with_name("sign_in.html").read_text(encoding="utf-8"))
_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f\\]*")
_HEADERS = {"cache-control": "no-store", "content-security-policy": "frame-ancestors 'none'"}
_hashing = anyio.CapacityLimiter(2)  # each hash takes 64 MB, and a thread that clerks' answers could use


async def page(request: Request) -> Response:
    if request.method != "POST":
        return _form("", "", 200)
    sent = dict(parse_qsl((await request.body()).decode(errors="replace")))
    name, password = sent.get("name", ""), sent.get("password", "")
    try:
        secret = await anyio.to_thread.run_sync(
            lambda: people.sign_in(request.scope["workspace"], name, password), limiter=_hashing
        )
    except (AccessError, StorageError) as error:
        return _form(name, str(error), {people.TooSoonError: 429, AccessError: 401}.get(type(error), 503))
    wanted = request.query_params.get("next", "")
    response = RedirectResponse(wanted if _OWN_PATH.fullmatch(wanted) else "/", 303)
    over_tls = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(COOKIE, secret, int(people.SESSION_LASTS.total_seconds()), secure=over_tls, httponly=True)
    return response


def sign_out(request: Request) -> Response:
    with suppress(StorageError):  # the cookie goes in any case
        people.sign_out(request.scope["workspace"], request.cookies.get(COOKIE, ""))
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(COOKIE)
    return response


def _form(name: str, problem: str, status: int) -> Response:
    focus = {"name_focus": "autofocus" * (not name), "password_focus": "autofocus" * bool(name)}
    return HTMLResponse(_PAGE.substitute(focus, name=html.escape(name), problem=html.escape(problem)), status, _HEADERS)
