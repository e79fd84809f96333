"""Making records of queued ones that need no stop on the Fill page, and taking those back."""

from collections.abc import Sequence
from dataclasses import replace

from taskorder.forms.form import Form
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Provenance
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.queue import Item
from taskorder.store.records import Content
from taskorder.workspace import answers
from taskorder.workspace.forms import StoredForm


def content_of(form: Form, item: Item) -> Content | None:
    """None while a person is needed: for a blank, a closing text, a new value or an answer that is refused."""
    chosen = item.unseen | item.settled
    if not chosen or max(chosen) >= len(form.fields):
        return None
    given = {field_id: answers.from_chosen(form.fields[field_id], each) for field_id, each in chosen.items()}
    closed = Scope.finished(form, given).closed
    asked = (
        field for field in form.fields if field.is_asked and (field.is_choice or not form.is_known_at_start(field))
    )
    if any(field.id not in chosen and field.id not in closed for field in asked) or any(map(given.get, closed)):
        return None
    given = answers.to_save(form, given)
    cells = [answers.as_chosen(field, given.get(field.id)) for field in form.fields]
    has_new_values = any(isinstance(each, str) for cell in cells if isinstance(cell, list) for each in cell)
    if has_new_values or answers.problems(form, given):
        return None
    provenance = dict.fromkeys(item.reviewed, Provenance.PASSED) | dict.fromkeys(item.unseen, Provenance.CODED)
    return Content([tuple(map(int, cell)) if isinstance(cell, list) else cell for cell in cells], provenance)


def store(
    transaction: Transaction, form: StoredForm, outcomes: Sequence[tuple[Item, Content | None]], author: str | None
) -> None:
    """Store the items as they are given. Each that comes with a content becomes a record, and is done."""
    contents = [content for _, content in outcomes if content]
    record_ids = iter(stored_records.add_all(transaction, form.id, form.form, contents, author))
    items = [
        replace(item, done=True, record_id=next(record_ids), record_version=1) if content else item
        for item, content in outcomes
    ]
    stored_queue.store_outcomes(transaction, items)


def taken_back(transaction: Transaction, form: StoredForm, items: Sequence[Item], author: str | None) -> list[Item]:
    """The items that are open, or now open again. One whose record a person has saved since stays done."""
    versions = {item.record_id: item.record_version for item in items if item.done and item.record_id}
    records = stored_records.with_ids(transaction, form.id, versions)
    untouched = {each.id: each for each in records if each.version == versions[each.id]}
    deletions = [(each, Content(each.cells, each.provenance, deleted=True)) for each in untouched.values()]
    stored_records.revise_all(transaction, form.form, deletions, author)
    reopened = (item for item in items if not item.done or item.record_id in untouched)
    return [replace(item, done=False, record_id=None, record_version=None) for item in reopened]
