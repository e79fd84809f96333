"""Taking an import back. What people have done since stays, and so does what other imports brought."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from taskorder.errors import ConflictError
from taskorder.store import clashes, history, imports
from taskorder.store import forms as stored_forms
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.forms import Source
from taskorder.store.records import UNDOING, UNDONE, Content, RecordRow
from taskorder.store.searching import Origin
from taskorder.workspace import Workspace, forms, staging
from taskorder.workspace.backlog import finishing
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.updates import merging


@dataclass
class Undone:
    removed: int = 0
    restored: int = 0
    kept: int = 0
    """How many that the import added stay, as a person has worked on them or another import has them too."""


def undo(workspace: Workspace, form_id: int, source: Source, author: str | None) -> Undone:
    """It goes piece by piece. The import stays listed until the end, so an undoing that was cut off can be repeated."""
    with workspace.reading() as transaction:
        if source not in stored_forms.sources_of(transaction, form_id):
            raise ConflictError(f"The import of {source.file_name} is undone already, or has just moved on.")
        spans = stored_forms.matched_spans(transaction, form_id)
    own_spans = spans.pop(source.digest)
    matched = (each for first, last in own_spans for each in range(first, last + 1))
    ids = chain(source.added_ids, matched)
    undone = Undone()
    while piece := list(islice(ids, staging.PIECE_ROWS)):
        with workspace.database.writing_piece() as transaction:
            form = forms.load(workspace, transaction, form_id)
            if source.is_queued:
                _unqueue(transaction, form, piece, author, undone)
            else:
                vouched = {each for each in piece if any(_within(other, each) for other in spans.values())}
                _take_back(transaction, form, source, piece, vouched, author, undone)
    with workspace.writing() as transaction:
        clashes.forget_those_of(transaction, form_id, source.token or "")
        imports.abandon(transaction, form_id=form_id, queued=source.is_queued)  # they have seen what is now gone
        stored_forms.remove_source(transaction, form_id, source.digest)
    return undone


def _unqueue(
    transaction: Transaction, form: StoredForm, ids: Sequence[int], author: str | None, undone: Undone
) -> None:
    items = [item for item in stored_queue.with_ids(transaction, ids).values() if item.form_id == form.id]
    untouched = [item for item in items if item.draft_id is None and not item.reviewed]
    unwanted = [item for item in untouched if item.removed]
    unwanted += finishing.taken_back(transaction, form, untouched, author)
    stored_queue.delete(transaction, [item.id for item in unwanted])
    undone.removed += len(unwanted)
    undone.kept += len(items) - len(unwanted)


def _take_back(
    transaction: Transaction,
    form: StoredForm,
    source: Source,
    ids: Sequence[int],
    vouched: set[int],
    author: str | None,
    undone: Undone,
) -> None:
    """`vouched` has the records that another import has too."""

    def is_own(version: RecordRow) -> bool:
        if version.version == 1:
            return version.id in source.added_ids and version.origin is Origin.IMPORTED
        return source.token is not None and version.made_by == source.token

    own: list[RecordRow] = []
    revisions = []
    for stored in history.of_records(transaction, stored_records.with_ids(transaction, form.id, ids)):
        own += filter(is_own, stored)
        versions = [replace(each, made_by=UNDONE) if is_own(each) else each for each in stored]
        record = versions[-1]
        content = _standing(versions, record.id in vouched)
        if content.deleted and not record.deleted:
            undone.removed += 1
            revisions.append((record, content))
            continue
        undone.kept += record.id in source.added_ids and not record.deleted
        if any(map(is_own, stored[1:])) and tuple(content.cells) != record.cells:
            undone.restored += 1
            # One that a person has deleted keeps its id.
            revisions.append((record, content._replace(made_by=UNDONE) if record.deleted else content))
    history.mark_undone(transaction, own)
    merging.store(transaction, form.id, form.form, merging.Update(revisions), author)


def _standing(versions: Sequence[RecordRow], is_vouched: bool) -> Content:
    """A record as it is without its undone versions. It goes if it has no others."""
    authors = history.authors_of_answers(versions)
    cells = [authors[at].cells[at] if at in authors else None for at in range(len(versions[-1].cells))]
    provenance = {at: author.provenance[at] for at, author in authors.items() if at in author.provenance}
    stays = is_vouched or any(map(history.stands, versions))
    return Content(cells, provenance, deleted=versions[-1].deleted or not stays, made_by=UNDOING)


def _within(spans: Sequence[Sequence[int]], record_id: int) -> bool:
    at = bisect_left(spans, record_id, key=lambda span: span[1])
    return at < len(spans) and spans[at][0] <= record_id
