"""A form's saved records, and their history."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, islice

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset
from taskorder.changes.content import Arrival
from taskorder.changes.record import Record, Selection, Version
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.store import cursors, history
from taskorder.store import records as stored
from taskorder.workspace import Workspace, cached, forms, identity
from taskorder.workspace.changesets.committing import commit
from taskorder.workspace.documents import texts
from taskorder.workspace.forms import StoredForm

EVERY = Selection()
ENTERED = Selection(arrivals=(Arrival.ENTERED,))
SAVED_HERE = Selection(arrivals=(Arrival.ENTERED, Arrival.CODED))
LEARNED_FROM = Selection(arrivals=(Arrival.IMPORTED, Arrival.ENTERED), blank_coded=True)
BY_PEOPLE = Selection(arrivals=(Arrival.IMPORTED, Arrival.ENTERED, Arrival.EXAMPLE), blank_coded=True)
"""What is learned from, and a demo form's examples."""
DELETED = Selection(arrivals=(*EVERY.arrivals, Arrival.UNFINISHED), deleted=True)


@dataclass(frozen=True)
class Page:
    rows: list[Record]
    records: Records
    """The rows' answers, with the form that names their values."""

    @classmethod
    def of(cls, form: Form, rows: list[Record]) -> "Page":
        return cls(rows, Records.from_rows(form, [row.content.answers for row in rows]))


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
        found, rows = stored.all_answers(transaction, form_id, form, selection)
        return found, texts.in_records(transaction, Records.from_rows(form, rows))


def ids(workspace: Workspace, form_id: int, selection: Selection, most: int, *, newest: bool = True) -> list[int]:
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        return stored.ids(transaction, form_id, form, selection, most, newest=newest)


def sorted_ids(workspace: Workspace, form: StoredForm, selection: Selection, sorting: Sorting, most: int) -> list[int]:
    """The first of all the records that fit, by one field. Blanks come last either way, and equals newest first."""
    with workspace.reading() as transaction:
        edition = (form.row.revision, *cursors.latest(transaction, form.id))
    return _sorted_ids(workspace, form.id, selection, sorting, most, *edition)


@cached
def _sorted_ids(
    workspace: Workspace, form_id: int, selection: Selection, sorting: Sorting, most: int, *edition: int
) -> list[int]:
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        ids_by_answer = stored.ids_by_answer(transaction, form_id, form, selection, sorting.field_id)
    field = form.fields[sorting.field_id]
    filled = sorted(filter(None, ids_by_answer), key=field.sort_key, reverse=sorting.descending)
    blank = (answer for answer in ids_by_answer if not answer)
    return list(islice((record_id for answer in chain(filled, blank) for record_id in ids_by_answer[answer]), most))


def with_ids(workspace: Workspace, form_id: int, record_ids: Collection[int]) -> Page:
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        page = Page.of(form, stored.with_ids(transaction, form_id, record_ids))
        return Page(page.rows, texts.in_records(transaction, page.records))


def newest(workspace: Workspace, form_id: int, selection: Selection, most: int) -> Page:
    """`most` can be up to 30,000."""
    page = with_ids(workspace, form_id, ids(workspace, form_id, selection, most))
    if selection.blank_coded and any(row.content.coded for row in page.rows):
        learnable = Records.from_rows(page.records.form, [row.content.learnable for row in page.rows])
        with workspace.reading() as transaction:
            return Page(page.rows, texts.in_records(transaction, learnable))
    return page


def with_versions(workspace: Workspace, form_id: int, record_id: int) -> tuple[Record, list[Version]]:
    """Return a record, and all of its versions from the oldest on."""
    with workspace.reading() as transaction:
        record = stored.get(transaction, form_id, record_id)
        return record, history.versions(transaction, [record])[0]


def set_deleted(workspace: Workspace, form_id: int, seen: Record, deleted: bool, author: str | None) -> None:
    """A deleted record keeps its history and can come back. Nothing exports it or learns from it."""
    identity.ensure_indexed(workspace, form_id)
    if with_versions(workspace, form_id, seen.id)[0].content.deleted != deleted:
        changeset = Changeset(form_id=form_id, act=Act.DELETION if deleted else Act.UNDELETION, author=author)
        commit(workspace, changeset, [Change(record_id=seen.id, version=seen.number)])
