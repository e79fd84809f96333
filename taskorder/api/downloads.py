"""Files that pages offer. A link serves only the person that it was made for, and only while their page is open.

Streamlit's own downloads serve anyone who has the link, swallow their errors, and give up after three minutes.
"""

import mimetypes
import os
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO
from urllib.parse import quote
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from taskorder.api.replies import explained
from taskorder.errors import AccessError, NotFoundError, StorageError, TaskorderError
from taskorder.runtime import files
from taskorder.team.person import Person, Role
from taskorder.workspace import people

LEAST_ROLE = Role.ANALYST
_MADE_AT_ONCE = 2


@dataclass
class Download:
    person: Person
    file_name: str
    make: Callable[[], files.Content]
    token: str = field(default_factory=secrets.token_urlsafe)


class Downloads:
    def __init__(self) -> None:
        self._offered: WeakValueDictionary[str, Download] = WeakValueDictionary()
        self._makers = CapacityLimiter(_MADE_AT_ONCE)  # threads of their own, so that no answer waits for an export

    def offer(self, download: Download) -> str:
        """Its address, which works for as long as the caller holds on to the download."""
        self._offered[download.token] = download
        return f"/downloads/{download.token}"

    def route(self) -> Route:
        return Route("/downloads/{token}", self._send)

    async def _send(self, request: Request) -> Response:
        """The file is made before its first byte is sent, so an error is a message and never half a file."""
        try:
            download = self._find(request.path_params["token"], request.scope["person"])
            made = await to_thread.run_sync(_made, download, limiter=self._makers)
        except TaskorderError as error:
            return explained(error)
        return attachment(made, download.file_name)

    def _find(self, token: str, caller: Person) -> Download:
        people.require(caller, LEAST_ROLE)
        if (download := self._offered.get(token)) is None:
            raise NotFoundError("This download has expired. Reload the page, and try again.")
        if download.person != caller:
            raise AccessError("This download was made for someone else. Get your own from its page.")
        return download


def _made(download: Download) -> IO[bytes]:
    try:
        return files.spooled(download.make())
    except OSError as error:
        raise StorageError(
            f"The server could not make the file: {error.strerror}. Check that its temporary folder has room."
        ) from error


def attachment(file: IO[bytes], file_name: str) -> Response:
    """Return a reply that a browser saves, and never shows or keeps. It closes the file."""
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{quote(file_name, safe='')}",
        "content-length": str(file.seek(0, os.SEEK_END)),
        "cache-control": "no-store",
        "x-content-type-options": "nosniff",
    }
    media_type = mimetypes.guess_type(file_name)[0] or "application/octet-stream"
    return StreamingResponse(_sent(file), headers=headers, media_type=media_type)


def _sent(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from files.chunks_of(file)
