"""A record is its id: finding the record that a row stands for, and keeping each id once."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import zip_longest

from taskorder.errors import ConflictError
from taskorder.forms.form import Form
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Cell, Provenance
from taskorder.store import forms as stored_forms
from taskorder.store import history, keys
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.drafts import Chosen
from taskorder.store.queue import Item
from taskorder.store.records import Content, RecordRow
from taskorder.store.upkeep import indexing
from taskorder.workspace import Workspace, answers, forms
from taskorder.workspace.forms import StoredForm


def ensure_indexed(workspace: Workspace, form_id: int) -> None:
    """Bring the form's keys up to date, piece by piece. Mostly they are."""
    while not (form := forms.get(workspace, form_id)).row.indexed:
        for index in (indexing.index_records, indexing.index_queue):
            last_id: int | None = 0
            while last_id is not None:
                with workspace.database.writing_piece() as transaction:
                    last_id = index(transaction, form_id, forms.load(workspace, transaction, form_id).form, last_id)
        with workspace.writing() as transaction:
            if keys.grounds(forms.load(workspace, transaction, form_id).form) == keys.grounds(form.form):
                stored_forms.change(transaction, form_id, indexed=True)


def record_with_id(transaction: Transaction, form: StoredForm, cells: Sequence[Cell | Chosen]) -> RecordRow | None:
    """The one that has the id in these cells. It may be deleted."""
    key = keys.id_key(form.id, form.form, cells)
    found = stored_records.with_keys(transaction, form.id, [key]) if key is not None else {}
    return next((rows[0] for rows in found.values()), None)


def require_free(transaction: Transaction, form: StoredForm, cells: Sequence[Cell]) -> None:
    if notice := taken_notice(transaction, form, cells):
        raise ConflictError(notice)


def taken_notice(
    transaction: Transaction, form: StoredForm, cells: Sequence[Cell], own_record: int | None = None
) -> str | None:
    """The words that say so, if another record has the id in these cells."""
    other = record_with_id(transaction, form, cells)
    if other is None or other.deleted or other.id == own_record:
        return None
    taken = keys.id_of(form.form, cells)
    return f'Record {other.id} has the id "{taken}" already. Give another id, or change that record.'


def with_known(transaction: Transaction, form: StoredForm, items: Sequence[Item]) -> list[Item]:
    """Queued records with what the records of the same ids have already. `record_id` names those records.

    A blank that was imported is still to be asked, though it is stored as "none".
    """
    wanted = [item.key for item in items if item.key is not None and not item.done]
    found = stored_records.with_keys(transaction, form.id, wanted) if wanted else {}
    known = {key: rows[0] for key, rows in found.items() if not rows[0].deleted}
    histories = dict(zip(known, history.of_records(transaction, list(known.values())), strict=True))
    return [item if item.done else _knowing(item, histories.get(item.key or 0)) for item in items]


def standing_answers(versions: Sequence[RecordRow]) -> dict[int, Chosen]:
    """By field id, the answers that a queued row does not ask for again."""
    here = history.answered_here(versions)
    cells = ((field_id, cell) for field_id, cell in enumerate(versions[-1].cells) if cell or field_id in here)
    return {field_id: list(cell) if isinstance(cell, tuple) else cell for field_id, cell in cells}


def has_blanks(form: Form, settled: Collection[int]) -> bool:
    """Whether the Fill page would have anything to ask besides the fields with these ids."""
    asked = (each for each in form.fields if each.is_asked and (each.is_choice or not form.is_known_at_start(each)))
    return any(field.id not in settled for field in asked)


def completed(form: Form, record: RecordRow, content: Content) -> Content:
    """A known record with the answers of its queued row. What was skipped there stays, unless it ceases to apply."""
    pairs = zip_longest(record.cells, content.cells)
    cells = [old if new is None else new for old, new in pairs]
    for field_id in _closed(form, cells) - _closed(form, record.cells):
        cells[field_id] = None
    kept = {at: each for at, each in record.provenance.items() if cells[at] == record.cells[at]}
    # A person's "none" where a blank was imported changes no cell. Only this tells that it is theirs.
    nones = (at for at, cell in enumerate(record.cells) if cell == () and content.cells[at] == ())
    return content._replace(
        cells=cells, provenance={**dict.fromkeys(nones, Provenance.CONFIRMED), **kept, **content.provenance}
    )


def _closed(form: Form, cells: Sequence[Cell]) -> set[int]:
    return Scope.finished(form, answers.from_cells(form, cells)).closed if form.has_logic else set()


def _knowing(item: Item, versions: Sequence[RecordRow] | None) -> Item:
    """A review in bulk fills only blanks, so an answer that a person gave in the record is the later one."""
    if versions is None:
        return replace(item, record_id=None, record_version=None)
    here = history.answered_here(versions)
    reviewed = {at: each for at, each in item.reviewed.items() if at not in here}
    given = dict(enumerate(item.given))
    given |= {at: each for at, each in standing_answers(versions).items() if reviewed.get(at) is None}
    return replace(
        item,
        given=[given.get(field_id) for field_id in range(max(given) + 1)],
        reviewed=reviewed,
        record_id=versions[-1].id,
        record_version=versions[-1].version,
    )
