"""The routes for documents: the Fill page's, and the public ones. A browser is shown only pictures that we drew."""

import io
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Path, Query, Request, Response
from pydantic import BaseModel, Field

from taskorder.api import bodies
from taskorder.api.application import Caller, Served
from taskorder.api.downloads import attachment
from taskorder.api.replies import Reply
from taskorder.api.shapes import NamedForm
from taskorder.documents.formats import Format, Source
from taskorder.forms.kinds.document import DIGEST, digest_of
from taskorder.team.person import Role
from taskorder.workspace import Workspace, people
from taskorder.workspace.documents import keeping, reading

_Digest = Annotated[str, Path(pattern=f"^{DIGEST}$")]
_FileName = Annotated[str, Query(min_length=1, max_length=500, description="The file's name, with its ending.")]
_A_FILE = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
_NOT_KEPT = {"cache-control": "no-store"}  # or an erased document would stay in browsers
# Threads of their own, so that no answer waits for a document.
_reading = CapacityLimiter(4)
_drawing = CapacityLimiter(1)


class Uploaded(BaseModel):
    document: str = Field(description="The answer to give to a document field.")
    reading: bool = Field(description="Its words are still being recognised, so suggestions do not use them yet.")
    problem: str | None = Field(description="Why it cannot be read. It can still be a record's document.")


def add_page_routes(app: FastAPI) -> None:
    app.post("/documents")(upload)
    app.get("/documents/{digest}")(words)
    app.get("/documents/{digest}/pages/{number}")(picture)
    app.get("/documents/{digest}/file/{name}")(download)


def add_public_routes(app: FastAPI) -> None:
    app.post("/forms/{form}/documents", status_code=201, openapi_extra=_A_FILE)(upload_document)
    app.get(
        "/forms/{form}/documents/{digest}/{name}", response_class=Response, responses={200: {"content": {"*/*": {}}}}
    )(download_document)


async def upload(workspace: Served, request: Request, name: _FileName) -> Uploaded:
    def store(content: bytes) -> Uploaded:
        reference = reading.add_and_read(workspace, Source.of(content, name))
        state = keeping.state_of(workspace, digest_of(reference))
        return Uploaded(document=reference, reading=state.is_unread, problem=state.problem)

    async with bodies.uploaded(request) as content:
        return await to_thread.run_sync(store, content, limiter=_reading)


async def words(workspace: Served, digest: _Digest) -> Reply:
    """The page asks again while the document is being read, which also keeps that work going."""
    return await to_thread.run_sync(_words, workspace, digest, limiter=_reading)


def _words(workspace: Workspace, digest: str) -> Reply:
    was_unread = keeping.state_of(workspace, digest).is_unread
    state = reading.await_document(workspace, digest)
    job = reading.keep_up(workspace, awaited=True) if state.is_unread else None
    transcript = keeping.transcript_of(workspace, digest)
    described = {
        "reading": state.is_unread,
        "isJustRead": was_unread and not state.is_unread,
        "progress": job.progress if job else 0,
        "problem": state.problem,
        "isText": state.format is Format.TEXT,
        "text": transcript.text if transcript else "",
        "pages": [{"aspect": page.aspect, "words": page.words} for page in transcript.pages] if transcript else [],
    }
    return Reply(described, headers=_NOT_KEPT)


async def picture(workspace: Served, digest: _Digest, number: int) -> Response:
    drawn = await to_thread.run_sync(keeping.picture, workspace, digest, number, limiter=_drawing)
    return Response(drawn, media_type="image/jpeg", headers=_NOT_KEPT)


def download(workspace: Served, digest: _Digest, name: str) -> Response:
    source = keeping.original(workspace, digest).named(name)
    return attachment(io.BytesIO(source.content), source.name)


async def upload_document(workspace: Served, stored: NamedForm, request: Request, name: _FileName) -> Uploaded:
    """Store a PDF, a photo, a scan or a text file, which is the request's body. To send it again does no harm."""
    return await upload(workspace, request, name)


def download_document(workspace: Served, stored: NamedForm, caller: Caller, digest: _Digest, name: str) -> Response:
    """The file that a document field's answer names. This needs the role analyst."""
    people.require(caller, Role.ANALYST)
    return download(workspace, digest, name)
