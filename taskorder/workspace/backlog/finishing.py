"""Making records of queued ones that need no stop on the Fill page, and taking those back."""

from collections.abc import Sequence
from dataclasses import replace

from taskorder.forms.form import Form
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Provenance
from taskorder.store import history
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.queue import Item
from taskorder.store.records import UNDOING, UNDONE, Content, RecordRow
from taskorder.workspace import answers, identity
from taskorder.workspace.forms import StoredForm


def content_of(form: Form, item: Item) -> Content | None:
    """None while a person is needed: for a blank, a closing text, a new value or an answer that is refused."""
    chosen = item.unseen | item.settled
    if not chosen or max(chosen) >= len(form.fields):
        return None
    given = {field_id: answers.from_chosen(form.fields[field_id], each) for field_id, each in chosen.items()}
    closed = Scope.finished(form, given).closed
    if identity.has_blanks(form, chosen.keys() | closed) or any(map(given.get, closed)):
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
    """Store the items as they are given. Each that comes with a content is done, and makes or completes a record."""
    new = [(item, content) for item, content in outcomes if content and not item.record_id]
    new_ids = stored_records.add_all(transaction, form.id, form.form, [content for _, content in new], author)
    places = {item.id: (record_id, 1) for (item, _), record_id in zip(new, new_ids, strict=True)}
    completing = {item.record_id: (item, content) for item, content in outcomes if content and item.record_id}
    revisions = []
    for record in stored_records.with_ids(transaction, form.id, completing):
        item, content = completing[record.id]
        revisions.append((record, identity.completed(form.form, record, content)))
        places[item.id] = (record.id, record.version + 1)
    stored_records.revise_all(transaction, form.id, form.form, revisions, author)
    stored_queue.store_outcomes(transaction, [_placed(item, places.get(item.id)) for item, _ in outcomes])


def taken_back(transaction: Transaction, form: StoredForm, items: Sequence[Item], author: str | None) -> list[Item]:
    """The items that are open, or now open again. One whose record has changed since stays done."""
    versions = {item.record_id: item.record_version for item in items if item.done and item.record_id}
    records = stored_records.with_ids(transaction, form.id, versions)
    untouched = {each.id: each for each in records if each.version == versions[each.id]}
    histories = history.of_records(transaction, list(untouched.values()))
    history.mark_undone(transaction, untouched.values())
    revisions = [(replace(each[-1], made_by=UNDONE), _before_the_last(each)) for each in histories]
    stored_records.revise_all(transaction, form.id, form.form, revisions, author)
    return [_placed(item, None) for item in items if not item.done or item.record_id in untouched]


def _placed(item: Item, place: tuple[int, int] | None) -> Item:
    """`place` is the id and version of the record that was made of it."""
    record_id, version = place or (None, None)
    return replace(item, done=place is not None, record_id=record_id, record_version=version)


def _before_the_last(versions: Sequence[RecordRow]) -> Content:
    earlier = versions[-2:][0]
    return Content(earlier.cells, earlier.provenance, deleted=len(versions) == 1, made_by=UNDOING)
