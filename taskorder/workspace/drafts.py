"""Records in progress.

The caller picks a draft's id, and the draft is stored with its first answer. Every call here can be
repeated safely, because a sender that got no reply cannot know whether it arrived.
"""

import uuid
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from taskorder.assistant import Assistant
from taskorder.entry import Entry, Suggestion, as_valid_answer, outdated
from taskorder.errors import InputError, not_found
from taskorder.forms.form import Field, Form
from taskorder.forms.records import Answer
from taskorder.ordering import rules
from taskorder.store import drafts as stored
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.drafts import AnswerRow, DraftRow
from taskorder.store.schema import now
from taskorder.workspace import Workspace, answers, forms, models
from taskorder.workspace.forms import StoredForm

CLAIM_LASTS = timedelta(minutes=30)
"""After its last answer."""


@dataclass(frozen=True)
class Key:
    """Which draft, and who asks for it."""

    form_id: int
    draft_id: str
    author: str | None = None


@dataclass(frozen=True)
class Confirmation:
    """An answer that a person confirmed, with what they were shown."""

    token: str
    field_id: int
    answer: Answer
    offered: Sequence[Suggestion] = ()
    preselected: Sequence[str] = ()
    seconds: float | None = None


@dataclass(frozen=True)
class Draft:
    row: DraftRow
    stored: StoredForm
    answers: dict[int, Answer]
    """By field id, oldest first. A skipped field is here with None; one that was never reached is absent."""
    saved: dict[int, Answer] | None
    """Its record's answers as they stand, once it has one."""

    @property
    def form(self) -> Form:
        return self.stored.form

    @property
    def order(self) -> list[int]:
        """The one that it began with, and then any field that was added since."""
        order = self.row.field_order
        return order if len(order) == len(self.form.choice_fields) else rules.mended(self.form, order)


def get(workspace: Workspace, key: Key) -> Draft:
    with workspace.reading() as transaction:
        return load(workspace, transaction, key)


def confirm(workspace: Workspace, key: Key, confirmations: Sequence[Confirmation]) -> Draft:
    """Store answers. On a draft that was saved, they are a correction that waits for another Save."""
    if not confirmations:
        return get(workspace, key)
    with workspace.writing() as transaction:
        row, form = find_or_begin(workspace, transaction, key)
        for confirmation in confirmations:
            row = stored.append(transaction, row, _as_row(form.form, confirmation))
        if row.queue_id is not None:
            stored_queue.change(transaction, row.queue_id, row.id, claimed_until=now() + CLAIM_LASTS)
        return _with_answers(transaction, row, form)


def reopen(workspace: Workspace, form_id: int, record_id: int, author: str | None) -> str:
    """The id of a new draft that holds a saved record."""
    with workspace.writing() as transaction:
        row, form = find_or_begin(workspace, transaction, Key(form_id, uuid.uuid4().hex, author))
        record = stored_records.get(transaction, form_id, record_id)
        given = answers.from_cells(form.form, record.cells)
        row = stored.append_given(
            transaction, row, {at: answers.as_chosen(form.form.fields[at], given[at]) for at in given}
        )
        saved = {"saved_revision": row.revision, "record_id": record.id, "record_version": record.version}
        return stored.change(transaction, row, unaided=False, **saved).id


def discard(workspace: Workspace, key: Key) -> None:
    """Drop the answers given since the last Save. A record from the queue goes back to it."""
    with workspace.writing() as transaction:
        row, _ = find_or_begin(workspace, transaction, key, store=False)
        stored.discard_unsaved(transaction, row)
        if row.queue_id is not None:
            stored_queue.change(transaction, row.queue_id, row.id, claimed_until=None)


def unfinished(workspace: Workspace, form_id: int, author: str | None = None) -> list[Draft]:
    """A person's drafts with answers that are not saved, latest first. Those from before accounts are everyone's."""
    with workspace.reading() as transaction:
        form, rows = forms.load(workspace, transaction, form_id), stored.unsaved(transaction, form_id)
        found = [
            _with_answers(transaction, row, form) for row in rows if author is None or row.author in (author, None)
        ]
    return [draft for draft in found if any(answer not in (None, "") for answer in draft.answers.values())]


def assistant_of(workspace: Workspace, draft: Draft) -> Assistant:
    """The model and the order that the draft began with."""
    return models.assistant_for(workspace, draft.stored, draft.row.model_id, draft.order)


def as_entry(workspace: Workspace, draft: Draft) -> Entry:
    # Fields that a record came with are known from the start, so none of them can outdate another.
    as_saved = {at for at, answer in draft.answers.items() if draft.saved and answers.same(answer, draft.saved[at])}
    known = {draft.form.fields[at].name: draft.answers[at] for at in as_saved}
    entry = assistant_of(workspace, draft).start(known, adaptive=draft.form.settings.adaptive and not draft.row.unaided)
    for field_id, answer in draft.answers.items():
        entry.answer(draft.form.fields[field_id].name, answer)
    return entry


def problems(draft: Draft, entry: Entry) -> dict[int, str]:
    """What keeps the draft from being saved, by field id."""
    fields = draft.form.fields
    stale = {
        field.id: f'"{field.title}" does not fit the new "{fields[field.parent].title}". Answer it again.'
        for field in map(draft.form.field, outdated(entry))
        if field.parent is not None
    }
    return answers.problems(draft.form, draft.answers, draft.saved) | stale


def unlisted(draft: Draft) -> dict[int, list[str]]:
    """By field id, the values that saving would add to its list."""
    return {
        field.id: new
        for field in draft.form.choice_fields
        if (new := [label for label in draft.answers.get(field.id) or () if field.value_id(label) is None])
    }


def load(workspace: Workspace, transaction: Transaction, key: Key) -> Draft:
    return _with_answers(transaction, *find_or_begin(workspace, transaction, key, store=False))


def find_or_begin(
    workspace: Workspace, transaction: Transaction, key: Key, store: bool = True
) -> tuple[DraftRow, StoredForm]:
    form = forms.load(workspace, transaction, key.form_id)
    row = stored.get(transaction, key.draft_id)
    if row is None:
        # Drawn from the id, so that a draft is the same before and after it is stored.
        unaided = zlib.crc32(key.draft_id.encode()) / 2**32 < form.form.settings.unaided_share
        row = DraftRow(key.draft_id, form.id, form.row.model_id, form.order, key.author, unaided)
        if store:
            stored.add(transaction, row)
    if row.form_id != form.id:
        raise InputError("This link is to a draft of another form. Start a new record, or pick that form.")
    return row, form


def field_with_id(form: Form, field_id: int) -> Field:
    if field_id not in range(len(form.fields)):
        raise not_found("field", field_id, (field.name for field in form.fields))
    return form.fields[field_id]


def _with_answers(transaction: Transaction, row: DraftRow, form: StoredForm) -> Draft:
    standing = stored.standing_answers(transaction, row.id)
    given = {field_id: answers.from_chosen(form.form.fields[field_id], standing[field_id]) for field_id in standing}
    record = None if row.record_id is None else stored_records.get(transaction, form.id, row.record_id)
    return Draft(row, form, given, answers.from_cells(form.form, record.cells) if record else None)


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
    )
