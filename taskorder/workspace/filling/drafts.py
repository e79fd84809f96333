"""Records in progress. A draft is a change: what it began from, and the answers that its person gave.

The caller picks a draft's id, and the draft is stored with its first answer. Every call here can be
repeated safely, because a sender that got no reply cannot know whether it arrived.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from taskorder.entry import Suggestion, as_valid_answer
from taskorder.errors import AccessError, InputError, not_found
from taskorder.forms.form import Field, Form
from taskorder.forms.records import Answer, Provenance
from taskorder.ordering import rules
from taskorder.store import drafts as stored
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.drafts import AnswerRow, DraftRow
from taskorder.store.queue import Item
from taskorder.store.records import RecordRow
from taskorder.store.schema import now
from taskorder.workspace import Workspace, answers, forms, identity
from taskorder.workspace.filling import changes
from taskorder.workspace.forms import StoredForm

CLAIM_LASTS = timedelta(minutes=30)
"""After its last answer."""


@dataclass(frozen=True)
class Key:
    """Which draft, and who asks for it."""

    form_id: int
    draft_id: str
    author: str | None = None
    record_id: int | None = None
    """The record that the draft corrects. It counts only while the draft is not stored yet."""


@dataclass(frozen=True)
class Confirmation:
    """An answer that a person confirmed, with what they were shown."""

    token: str
    field_id: int
    answer: Answer
    offered: Sequence[Suggestion] = ()
    preselected: Sequence[str] = ()
    seconds: float | None = None
    replaces: Answer = None
    provenance: Provenance = Provenance.CONFIRMED
    confidence: float | None = None
    check_weight: float | None = None


@dataclass(frozen=True)
class Draft:
    row: DraftRow
    stored: StoredForm
    record: RecordRow | None
    """The one that it corrects, as that is now."""
    base: dict[int, Answer]
    """What it starts from, by field id: that record's answers, or those of a queued record or an example."""
    log: list[AnswerRow]
    """The person's own answers, oldest first."""
    answers: dict[int, Answer]
    """The base with those applied. A skipped field is here with None; one that was never reached is absent."""
    rivals: dict[int, Answer]
    """Answers that were given elsewhere meanwhile. The person must choose before the draft can be saved."""
    queued: Item | None = None
    """The queued record that it completes."""

    @property
    def form(self) -> Form:
        return self.stored.form

    @property
    def order(self) -> list[int]:
        """The one that it began with, with any change to the form's lists since."""
        order = self.row.field_order
        return (
            order if set(order) == {field.id for field in self.form.choice_fields} else rules.mended(self.form, order)
        )

    @property
    def changed(self) -> dict[int, Answer]:
        """The answers that differ from its base."""
        return {at: each for at, each in self.answers.items() if not answers.same(each, self.base.get(at))}

    @property
    def coded(self) -> dict[int, Answer]:
        """The answers that were filled in with no one looking, and that its person has not yet given or confirmed."""
        if self.record:
            return {at: self.base[at] for at, each in self.provenance.items() if each is Provenance.CODED}
        unseen = self.queued.unseen if self.queued else {}
        fields = self.form.fields
        return {at: answers.from_chosen(fields[at], each) for at, each in unseen.items() if at not in self.answers}

    @property
    def provenance(self) -> dict[int, Provenance]:
        """By field id, for the answers that no person has confirmed at their own step."""
        latest = dict(self.record.provenance) if self.record else {}
        if self.queued:
            latest |= {at: Provenance.PASSED for at, ids in self.queued.reviewed.items() if ids is not None}
        latest |= {each.field_id: each.provenance for each in self.log}
        return {field_id: each for field_id, each in latest.items() if each is not Provenance.CONFIRMED}


def get(workspace: Workspace, key: Key) -> Draft:
    """A saved draft is closed for good. A tab that still has it open gets a correction of its record instead."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, key.form_id)
        *_, row = _with_successors(transaction, form, key)
        return assemble(transaction, row, form)


def confirm(workspace: Workspace, key: Key, confirmations: Sequence[Confirmation]) -> Draft:
    """Store answers in the draft that `get` gives."""
    if not confirmations:
        return get(workspace, key)
    answered = forms.get(workspace, key.form_id).form
    logged = [_as_row(answered, each) for each in confirmations]
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, key.form_id)
        rows = list(_with_successors(transaction, form, key))
        delivered = stored.tokens(transaction, [each.id for each in rows])
        new = {each.token: each for each in logged if each.token not in delivered}
        row = stored.append(transaction, rows[-1], list(new.values()))
        if row.queue_id is not None:
            stored_queue.change(transaction, row.queue_id, row.id, claimed_until=now() + CLAIM_LASTS)
        return assemble(transaction, row, form)


def supposing(draft: Draft, field_id: int, answer: Answer) -> Draft:
    """The draft as it would be after one more answer. Nothing is stored."""
    confirmation = Confirmation("", field_id, answer, preselected=answer or (), replaces=draft.answers.get(field_id))
    log = [*draft.log, _as_row(draft.form, confirmation)]
    row = replace(draft.row, revision=draft.row.revision + 1)
    return replace(_merged(row, draft.stored, draft.record, draft.base, log), queued=draft.queued)


def discard(workspace: Workspace, key: Key) -> None:
    """Drop the person's answers. A record from the queue goes back to it."""
    with workspace.writing() as transaction:
        row = find(transaction, forms.load(workspace, transaction, key.form_id), key)
        if row.is_closed:
            return
        stored.discard_unsaved(transaction, row)
        if row.queue_id is not None:
            stored_queue.change(transaction, row.queue_id, row.id, claimed_until=None)


def unfinished(workspace: Workspace, form_id: int, author: str | None = None) -> list[Draft]:
    """A person's drafts with answers that are not saved, latest first. Those from before accounts are everyone's."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id)
        rows = [row for row in stored.unsaved(transaction, form_id) if _may_use(author, row)]
        found = [assemble(transaction, row, form) for row in rows]
    return [draft for draft in found if _is_worth_resuming(draft)]


def find(transaction: Transaction, form: StoredForm, key: Key) -> DraftRow:
    """The very draft with this id, closed or not. Until its first answer, it is made up anew each time."""
    row = stored.get(transaction, key.draft_id)
    if row is None:
        unaided = key.record_id is None and lot(key.draft_id) < form.form.settings.unaided_share
        return DraftRow(
            key.draft_id, form.id, form.row.model_id, form.order, key.author, unaided, record_id=key.record_id
        )
    if row.form_id != form.id:
        raise InputError("This link is to a draft of another form. Start a new record, or pick that form.")
    if not _may_use(key.author, row):
        raise AccessError(f"This link is to a draft of {row.author}, and only they can work on it. Start your own.")
    return row


def assemble(transaction: Transaction, row: DraftRow, form: StoredForm) -> Draft:
    given, log = stored.log(transaction, row)
    if row.record_id is not None:
        record = stored_records.get(transaction, form.id, row.record_id)
        return _merged(row, form, record, answers.from_cells(form.form, record.cells), log)
    base = {each.field_id: answers.from_chosen(form.form.fields[each.field_id], each.chosen) for each in given}
    if row.queue_id is None or (item := stored_queue.get(transaction, row.queue_id)) is None:
        return _merged(row, form, None, base, log)
    [queued] = identity.with_known(transaction, form, [item])
    # What the record with its id has counts before what was queued. An earlier holder's other answer is its rival.
    own = {each.field_id: each for each in given if each.chosen != item.settled.get(each.field_id)}
    known = {at: each for at, each in queued.settled.items() if queued.record_id}
    known = {at: each for at, each in known.items() if at not in own or each != item.settled.get(at)}
    base |= {at: answers.from_chosen(form.form.fields[at], each) for at, each in known.items()}
    disputed = [each for at, each in own.items() if at in known and each.chosen != known[at]]
    return replace(_merged(row, form, None, base, [*disputed, *log]), queued=queued)


def lot(*names: object) -> float:
    """A random share from 0 to 1 that is drawn from a draft's id, so that it is the same each time."""
    return int.from_bytes(hashlib.sha256(repr(names).encode()).digest()[:4]) / 2**32


def field_with_id(form: Form, field_id: int) -> Field:
    if field_id not in range(len(form.fields)):
        raise not_found("field", field_id, (field.name for field in form.fields))
    return form.fields[field_id]


def _with_successors(transaction: Transaction, form: StoredForm, key: Key) -> Iterator[DraftRow]:
    """Ends with one that is open. A successor's id follows from its forerunner's, so a resent answer finds it."""
    yield (row := find(transaction, form, key))
    while row.is_closed:
        successor_id = hashlib.sha256(row.id.encode()).hexdigest()[:32]
        yield (row := find(transaction, form, replace(key, draft_id=successor_id, record_id=row.record_id)))


def _may_use(author: str | None, row: DraftRow) -> bool:
    return author is None or row.author in (author, None)


def _is_worth_resuming(draft: Draft) -> bool:
    if draft.record:
        return bool(draft.changed)
    return any(answer not in (None, "") for answer in draft.answers.values())


def _merged(
    row: DraftRow, form: StoredForm, record: RecordRow | None, base: dict[int, Answer], log: list[AnswerRow]
) -> Draft:
    merge = changes.merge(base, (_as_edit(form.form.fields[each.field_id], each) for each in log))
    return Draft(row, form, record, base, log, merge.answers, merge.rivals)


def _as_edit(field: Field, logged: AnswerRow) -> changes.Edit:
    answer = answers.from_chosen(field, logged.chosen)
    return changes.Edit(field.id, answer, answers.from_chosen(field, logged.replaces))


def _as_seen(field: Field, answer: Answer) -> Answer:
    """What an answer replaces may have several values, though its field has since come to take one."""
    if field.is_choice and isinstance(answer, list):
        return [value for each in answer for value in as_valid_answer(field, each) or ()]
    return as_valid_answer(field, answer)


def _as_row(form: Form, confirmation: Confirmation) -> AnswerRow:
    field = field_with_id(form, confirmation.field_id)
    offered = [(field.value_id(each.value), each.probability) for each in confirmation.offered]
    return AnswerRow(
        confirmation.token,
        field.id,
        answers.as_chosen(field, as_valid_answer(field, confirmation.answer)),
        [(value_id, probability) for value_id, probability in offered if value_id is not None],
        [value_id for value_id in map(field.value_id, confirmation.preselected) if value_id is not None],
        confirmation.seconds,
        answers.as_chosen(field, _as_seen(field, confirmation.replaces)),
        confirmation.confidence,
        confirmation.check_weight,
        confirmation.provenance,
    )
