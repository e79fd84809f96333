"""A form's saved records, and their history."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from taskorder.errors import ConflictError
from taskorder.forms.form import Field, Form
from taskorder.forms.records import Answer, Records
from taskorder.forms.sorting import sort_key
from taskorder.store import changes, history
from taskorder.store import records as stored
from taskorder.store.records import UNDOING as UNDOING
from taskorder.store.records import UNDONE as UNDONE
from taskorder.store.records import Content
from taskorder.store.records import RecordRow as RecordRow
from taskorder.store.searching import Origin as Origin
from taskorder.store.searching import Selection as Selection
from taskorder.workspace import Workspace, answers, cached, forms, identity
from taskorder.workspace.forms import StoredForm

EVERY = Selection()
ENTERED = Selection((Origin.ENTERED,))
SAVED_HERE = Selection((Origin.ENTERED, Origin.CODED))
LEARNED_FROM = Selection((Origin.IMPORTED, Origin.ENTERED), blank_coded=True)
BY_PEOPLE = Selection((Origin.IMPORTED, Origin.ENTERED, Origin.EXAMPLE), blank_coded=True)
"""What is learned from, and a demo form's examples."""


@dataclass(frozen=True)
class Page:
    rows: list[RecordRow]
    records: Records
    """The rows' cells, with the form that names their values."""


@dataclass(frozen=True)
class Change:
    field: Field
    before: Answer
    after: Answer


@dataclass(frozen=True)
class Sorting:
    field_id: int
    descending: bool = False


def count(workspace: Workspace, form_id: int, selection: Selection) -> int:
    with workspace.reading() as transaction:
        return stored.count(transaction, form_id, forms.load(workspace, transaction, form_id).form, selection)


def load(workspace: Workspace, form_id: int, selection: Selection) -> Records:
    """Oldest first."""
    return load_with_ids(workspace, form_id, selection)[1]


def load_with_ids(workspace: Workspace, form_id: int, selection: Selection) -> tuple[list[int], Records]:
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        found, rows = stored.all_cells(transaction, form_id, form, selection)
    return found, Records.from_rows(form, rows)


def ids(workspace: Workspace, form_id: int, selection: Selection, most: int, *, newest: bool = True) -> list[int]:
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        return stored.ids(transaction, form_id, form, selection, most, newest=newest)


def sorted_ids(workspace: Workspace, form: StoredForm, selection: Selection, sorting: Sorting, most: int) -> list[int]:
    """The first of all the records that fit, by one field. Blanks come last either way, and equals newest first."""
    with workspace.reading() as transaction:
        edition = (form.row.revision, *changes.latest(transaction, form.id))
    return _sorted_ids(workspace, form.id, selection, sorting, most, *edition)


@cached
def _sorted_ids(
    workspace: Workspace, form_id: int, selection: Selection, sorting: Sorting, most: int, *edition: int
) -> list[int]:
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        ids_by_cell = stored.ids_by_cell(transaction, form_id, form, selection, sorting.field_id)
    field = form.fields[sorting.field_id]
    filled = sorted(filter(None, ids_by_cell), key=partial(sort_key, field), reverse=sorting.descending)
    blank = (cell for cell in ids_by_cell if not cell)
    return list(islice((each for cell in chain(filled, blank) for each in ids_by_cell[cell]), most))


def with_ids(workspace: Workspace, form_id: int, record_ids: Collection[int]) -> Page:
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        rows = stored.with_ids(transaction, form_id, record_ids)
    return Page(rows, Records.from_rows(form, [row.cells for row in rows]))


def newest(workspace: Workspace, form_id: int, selection: Selection, most: int) -> Page:
    """`most` can be up to 30,000."""
    page = with_ids(workspace, form_id, ids(workspace, form_id, selection, most))
    if selection.blank_coded and any(row.coded for row in page.rows):
        return Page(page.rows, Records.from_rows(page.records.form, [row.learnable_cells for row in page.rows]))
    return page


def versions(workspace: Workspace, form_id: int, record_id: int) -> list[RecordRow]:
    """Oldest first."""
    with workspace.reading() as transaction:
        return history.of_records(transaction, [stored.get(transaction, form_id, record_id)])[0]


def set_deleted(workspace: Workspace, form_id: int, seen: RecordRow, deleted: bool, author: str | None) -> None:
    """A deleted record keeps its history and can come back. Nothing exports it or learns from it."""
    with workspace.writing() as transaction:
        current = stored.get(transaction, form_id, seen.id)
        if current.deleted == deleted:
            return
        if current.version != seen.version:
            raise ConflictError(f"{current.author or 'Someone'} changed this record meanwhile. Look at it again first.")
        form = forms.load(workspace, transaction, form_id)
        if not deleted:
            identity.require_free(transaction, form, current.cells)
        content = Content(current.cells, current.provenance, deleted)
        stored.revise_all(transaction, form_id, form.form, [(current, content)], author)


def differences(form: Form, old: RecordRow, new: RecordRow) -> list[Change]:
    before, after = answers.from_cells(form, old.cells), answers.from_cells(form, new.cells)
    return [
        Change(field, before[field.id], after[field.id])
        for field in form.fields
        if not answers.same(before[field.id], after[field.id])
    ]
