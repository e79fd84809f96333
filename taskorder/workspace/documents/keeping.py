"""Storing documents, and handing them out again."""

from collections.abc import Collection
from typing import NamedTuple

from taskorder.documents.formats import Format, Source
from taskorder.documents.transcript import Transcript
from taskorder.errors import NotFoundError
from taskorder.forms.form import Form
from taskorder.forms.kinds.document import digest_in, digest_of, file_name, reference_to
from taskorder.store import records as stored_records
from taskorder.store.documents import files, holders
from taskorder.store.documents.files import State
from taskorder.workspace import Workspace

_MOST_UNREADABLE = 500


class Unreadable(NamedTuple):
    record_id: int
    is_queued: bool
    digest: str
    name: str
    problem: str


def add(workspace: Workspace, source: Source, *, is_dry_run: bool = False) -> str:
    """Store a file, and return the answer that names it. It is read later."""
    reference = reference_to(source.content, source.name)
    if not is_dry_run:
        store(workspace, reference, source)
    return reference


def store(workspace: Workspace, reference: str, source: Source) -> None:
    with workspace.database.writing_piece() as transaction:
        files.add(transaction, digest_of(reference), source)


def states(workspace: Workspace, digests: Collection[str]) -> dict[str, State]:
    with workspace.reading() as transaction:
        return files.states(transaction, digests)


def state_of(workspace: Workspace, digest: str) -> State:
    if (state := states(workspace, [digest]).get(digest)) is None:
        raise files.missing()
    return state


def transcript_of(workspace: Workspace, digest: str) -> Transcript | None:
    with workspace.reading() as transaction:
        return files.transcript(transaction, digest)


def original(workspace: Workspace, digest: str) -> Source:
    with workspace.reading() as transaction:
        return files.source(transaction, digest)


def picture(workspace: Workspace, digest: str, number: int) -> bytes:
    """Return a page as a JPEG, upright if the document has been read. The first page has the number 1."""
    source = original(workspace, digest)
    transcript = transcript_of(workspace, digest)
    turns = [page.quarter_turns for page in transcript.pages] if transcript else [0]
    if source.format is Format.TEXT or not 0 < number <= len(turns):
        raise NotFoundError(f"This document has no page {number} to show.")
    return workspace.painter.draw(source, number - 1, turns[number - 1])


def unreadable(workspace: Workspace, form_id: int, form: Form) -> list[Unreadable]:
    """List the documents of a form's records that could not be read, the newest record's first."""
    with workspace.reading() as transaction:
        failed = files.states(transaction, holders.unreadable(transaction, _MOST_UNREADABLE))
        ids = holders.of_documents(transaction, form_id, failed, _MOST_UNREADABLE)
        records = stored_records.with_ids(transaction, form_id, ids)
    answers = ((record, record.content.answer(field.id)) for record in records for field in form.document_fields)
    return [
        Unreadable(
            record.id, not record.content.is_finished, digest, file_name(str(answer)), failed[digest].problem or ""
        )
        for record, answer in answers
        if (digest := digest_in(answer)) and digest in failed
    ]
