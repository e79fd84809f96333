"""Working out the words of stored documents, once each.

Two jobs share that work. One goes through the documents in the order in which they came, which is the queue's. The
other reads those that a person has open, so that they wait for no batch.
"""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from taskorder.documents.formats import Source
from taskorder.documents.transcript import Transcript
from taskorder.errors import InputError, NotFoundError, TaskorderError
from taskorder.forms.answers import Given
from taskorder.forms.form import Form
from taskorder.forms.kinds.document import digest_in, digest_of, unknown_document
from taskorder.forms.records import Records
from taskorder.runtime.progress import Progress, stage
from taskorder.store.documents import files
from taskorder.store.documents.files import State
from taskorder.team.job import Job
from taskorder.workspace import Workspace, jobs
from taskorder.workspace.documents import keeping, texts


class Requested(NamedTuple):
    values: dict[str, Given]
    unread: list[str]
    """The names of the fields whose documents have no text yet."""


def in_request(workspace: Workspace, form: Form, values: Mapping[str, Given]) -> Requested:
    """Give a program's answers their documents' text. Each must be a reference: the server follows no path."""
    fields = [field for field in form.document_fields if values.get(field.name)]
    answers = {field.id: field.parse(values[field.name]) for field in fields}
    digests = {field.name: digest_in(answers[field.id]) or "" for field in fields}
    known = keeping.states(workspace, digests.values())
    if unknown := [field for field in fields if digests[field.name] not in known]:
        raise unknown_document(unknown[0].name)
    unread = [name for name, digest in digests.items() if await_document(workspace, digest).is_unread]
    with workspace.reading() as transaction:
        answers = texts.in_answers(transaction, form, answers)
    return Requested({**values, **{field.name: answers[field.id] for field in fields}}, unread)


def add_and_read(workspace: Workspace, source: Source) -> str:
    """Store a file that a person or a program is waiting for, and return the answer that names it."""
    reference = keeping.add(workspace, source)
    await_document(workspace, digest_of(reference))
    return reference


def await_document(workspace: Workspace, digest: str) -> State:
    """Read a document at once if that needs no OCR, and else have it read before any batch. Return how it stands."""
    state = keeping.state_of(workspace, digest)
    if state.is_unread and not state.is_awaited:
        _read(workspace, digest, workspace.reader.read_without_ocr)
        with workspace.writing() as transaction:
            files.read_next(transaction, digest)
        state = keeping.state_of(workspace, digest)
    if state.is_unread:
        keep_up(workspace, awaited=True)
    return state


def keep_up(workspace: Workspace, *, awaited: bool = False) -> Job | None:
    """Return the job that is reading, which is started if need be. None if there is nothing to read."""
    with suppress(TaskorderError, OSError):  # there may be no room for a process
        with workspace.reading() as transaction:
            count, _ = files.unread(transaction, awaited=awaited)
        key = "read-awaited-documents" if awaited else "read-documents"
        return jobs.ensure(workspace, key, read_all, again=True, only_awaited=awaited) if count else None
    return None


def retry(workspace: Workspace, digests: Collection[str]) -> None:
    with workspace.writing() as transaction:
        files.retry(transaction, digests)
    keep_up(workspace)


def read_all(workspace: Workspace, progress: Progress, only_awaited: bool = False) -> None:
    """Read documents until none is left. Two callers at once may both read one, which does no harm."""
    done = 0
    while True:
        with workspace.reading() as transaction:
            left, digest = files.unread(transaction, awaited=only_awaited)
        if digest is None:
            return
        total = done + left
        activity = f"Reading document {done + 1:,} of {total:,}"
        progress(done / total, activity)
        own = stage(progress, done / total, (done + 1) / total, activity)
        _read(workspace, digest, partial(workspace.reader.read, progress=own))
        done += 1


def with_all_read(workspace: Workspace, records: Records, progress: Progress) -> Records:
    """Return the records once their documents have been read. The job goes from the first, and this from the last."""
    digests = [digest_in(answer) or "" for own in texts.without_text(records).values() for answer in own]
    for done, digest in enumerate(reversed(digests)):
        if (state := keeping.states(workspace, [digest]).get(digest)) and state.is_unread:
            progress(done / len(digests), f"Reading document {done + 1:,} of {len(digests):,}")
            _read(workspace, digest, workspace.reader.read)
    with workspace.reading() as transaction:
        return texts.in_records(transaction, records) if digests else records


def _read(workspace: Workspace, digest: str, read: Callable[[Source], Transcript | None]) -> None:
    result: Transcript | str | None
    try:
        result = read(keeping.original(workspace, digest))
    except NotFoundError:  # it was erased meanwhile
        return
    except InputError as error:
        result = str(error)
    if result is not None:
        with workspace.database.writing_piece() as transaction:
            files.keep_result(transaction, digest, result)
