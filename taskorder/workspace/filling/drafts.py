"""Records in progress. A draft is a change: what it began from, and the answers that its person gave.

The caller picks a draft's id, and the draft is stored with its first answer. Every call here can be
repeated safely, because a sender that got no reply cannot know whether it arrived.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from datetime import datetime, timedelta

from taskorder.changes.blind_checks import Blind, Recheck
from taskorder.changes.merging import Conflict, Merged, merge
from taskorder.changes.record import Record
from taskorder.changes.task import Task
from taskorder.entry import Suggestion
from taskorder.errors import AccessError, InputError, not_found
from taskorder.forms.answers import Answer, Document, Given
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.ordering import rules
from taskorder.store import drafts as stored
from taskorder.store import records as stored_records
from taskorder.store import tasks
from taskorder.store.checks import rechecks
from taskorder.store.database import Transaction
from taskorder.store.drafts import AnswerRow, DraftRow
from taskorder.store.schema import now
from taskorder.workspace import Workspace, forms
from taskorder.workspace.documents import texts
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
    answer: Given
    _: KW_ONLY
    offered: Sequence[Suggestion] = ()
    preselected: Sequence[str] = ()
    seconds: float | None = None
    replaces: Given = None
    passed: bool = False
    confidence: float | None = None
    check_weight: float | None = None
    keys: int | None = None


@dataclass(frozen=True, kw_only=True)
class Draft:
    row: DraftRow
    stored: StoredForm
    record: Record | None
    """The one that it corrects or takes from the queue, as that is now."""
    task: Task | None
    recheck: Recheck | None = None
    """A second person's draft has this, and no record. So nothing that is made from it can hold a first answer."""
    base: dict[int, Answer]
    """What it starts from, by field id: that record's answers, or the text of an example or a recheck."""
    log: list[AnswerRow]
    """The person's answers, oldest first, after those of anyone who held the record before."""
    answers: dict[int, Answer]
    """The base with those applied. A skipped field is here with None; one that was never reached is absent."""
    conflicts: dict[int, Conflict]
    """With answers that were given elsewhere meanwhile. The person must choose before the draft can be saved."""

    @property
    def is_correction(self) -> bool:
        return self.record is not None and self.task is None

    @property
    def form(self) -> Form:
        return self.stored.form

    @property
    def order(self) -> list[int]:
        """The one that it began with, with any change to the form's steps since."""
        order = self.row.field_order
        is_whole = set(order) == {field.id for field in self.form.step_fields}
        return order if is_whole else rules.mended(self.form, order)

    @property
    def changed(self) -> dict[int, Answer]:
        """The answers that differ from its base."""
        fields = self.form.fields
        return {at: answer for at, answer in self.answers.items() if not fields[at].same(answer, self.base.get(at))}

    @property
    def coded(self) -> dict[int, Answer]:
        """The answers that were filled in with no one looking, and that its person has not yet given or confirmed."""
        if self.record is None or self.row.blind:
            return {}
        content = self.record.content
        coded = {at: content.answer(at) for at in content.coded} | (content.pending.coded if self.task else {})
        answered = {logged.field_id for logged in self.log}
        return {at: self.form.fields[at].current(answer) for at, answer in coded.items() if at not in answered}

    @property
    def passed(self) -> set[int]:
        """The ids of the fields whose latest answer in this draft came with no stop."""
        latest = {logged.field_id: logged.passed for logged in self.log}
        return {field_id for field_id, is_passed in latest.items() if is_passed and field_id in self.answers}

    @property
    def loss(self) -> str | None:
        """For a draft whose record was taken from its person, the words that say so."""
        if self.row.recheck_id is not None:
            if self.recheck is None or self.recheck.draft_id != self.row.id:
                return "This check has gone to someone else, so you cannot hand it in. Discard it, and take the next."
            return "This check is handed in, and can no longer be changed." if self.recheck.answered_at else None
        task = self.task
        if self.row.task_id is not None and self.record is None:
            return "This record is no longer in the queue, so you cannot save it. Your answers are kept in this draft."
        if task is None or task.done:
            return None
        if task.removed:
            return (
                "This record was removed from the queue. Your answers are kept in this draft. To save them, have it "
                "put back under Records → Queue."
            )
        if task.is_held_by(self.row.id):
            return None
        if task.draft_id == self.row.id:
            return "This record went back to the queue, so you cannot save it. Whoever takes it gets your answers."
        return (
            "This record went back to the queue, and someone else has taken it. Your answers are kept in this draft. "
            "Once the record is saved, you can save them as a correction."
        )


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
        _claim_until(transaction, row, now() + CLAIM_LASTS)
        return assemble(transaction, row, form)


def supposing(draft: Draft, confirmation: Confirmation) -> Draft:
    """Return the draft as it would be after one more answer. Nothing is stored."""
    logged = _as_row(draft.form, confirmation)
    field_id = logged.field_id
    logged = replace(logged, replaces=draft.answers.get(field_id))
    after = _merged(replace(draft, row=replace(draft.row, revision=draft.row.revision + 1), log=[*draft.log, logged]))
    read = {at: answer for at, answer in draft.answers.items() if isinstance(answer, Document) and at != field_id}
    return replace(after, answers=after.answers | read)


def discard(workspace: Workspace, key: Key) -> None:
    """Drop the person's answers. A record from the queue goes back to it."""
    with workspace.writing() as transaction:
        row = find(transaction, forms.load(workspace, transaction, key.form_id), key)
        if row.is_closed:
            return
        stored.discard_unsaved(transaction, row)
        _claim_until(transaction, row, None)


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
        is_timed = key.record_id is None and lot(key.draft_id) < form.form.settings.unaided_share
        return DraftRow(
            id=key.draft_id,
            form_id=form.id,
            model_id=form.row.model_id,
            field_order=form.order,
            author=key.author,
            blind=Blind.TIMED if is_timed else None,
            record_id=key.record_id,
        )
    if row.form_id != form.id:
        raise InputError("This link is to a draft of another form. Start a new record, or pick that form.")
    if not _may_use(key.author, row):
        raise AccessError(f"This link is to a draft of {row.author}, and only they can work on it. Start your own.")
    return row


def assemble(transaction: Transaction, row: DraftRow, form: StoredForm) -> Draft:
    earlier, log = stored.log(transaction, row)
    task = tasks.get(transaction, row.task_id) if row.task_id is not None and row.record_id is None else None
    record_id = task.record_id if task else row.record_id
    record = None if record_id is None else stored_records.get(transaction, form.id, record_id)
    if record is None:
        base = {logged.field_id: form.form.fields[logged.field_id].current(logged.chosen) for logged in earlier}
    elif task is None:
        base = record.content.current(form.form)
    else:
        base = {
            field_id: answer for field_id, answer in record.content.current(form.form).items() if answer is not None
        }
        log = [*earlier, *log]
    recheck = None if row.recheck_id is None else rechecks.get(transaction, row.recheck_id)
    draft = _merged(
        Draft(
            row=row,
            stored=form,
            record=record,
            task=task,
            recheck=recheck,
            base=base,
            log=log,
            answers={},
            conflicts={},
        )
    )
    if not form.form.document_fields:
        return draft
    return replace(draft, answers=texts.in_answers(transaction, form.form, draft.answers))


def lot(*names: object) -> float:
    """A random share from 0 to 1 that is drawn from a draft's id, so that it is the same each time."""
    return int.from_bytes(hashlib.sha256(repr(names).encode()).digest()[:4]) / 2**32


def field_with_id(form: Form, field_id: int) -> Field:
    if field_id not in range(len(form.fields)):
        raise not_found("field", field_id, (field.name for field in form.fields))
    return form.fields[field_id]


def _claim_until(transaction: Transaction, row: DraftRow, moment: datetime | None) -> None:
    if row.task_id is not None:
        tasks.change_held(transaction, row.task_id, row.id, claimed_until=moment)
    if row.recheck_id is not None:
        rechecks.change_held(transaction, row.recheck_id, row.id, claimed_until=moment)


def _with_successors(transaction: Transaction, form: StoredForm, key: Key) -> Iterator[DraftRow]:
    """Ends with one that is open. A successor's id follows from its forerunner's, so a resent answer finds it."""
    yield (row := find(transaction, form, key))
    while row.is_closed:
        successor_id = hashlib.sha256(row.id.encode()).hexdigest()[:32]
        yield (row := find(transaction, form, replace(key, draft_id=successor_id, record_id=row.record_id)))


def _may_use(author: str | None, row: DraftRow) -> bool:
    return author is None or row.author in (author, None)


def _is_worth_resuming(draft: Draft) -> bool:
    if draft.is_correction or (draft.task and draft.task.done):
        return bool(draft.changed)
    return any(answer not in (None, "") for answer in draft.answers.values())


def _merged(draft: Draft) -> Draft:
    """Apply the log to the base. A conflict stands until an answer names the other side as what it replaces."""
    answers = dict(draft.base)
    conflicts: dict[int, Conflict] = {}
    for logged in draft.log:
        field = draft.form.fields[logged.field_id]
        incoming = field.current(logged.chosen)
        standing = conflicts[field.id].standing if field.id in conflicts else answers.get(field.id, logged.replaces)
        merged = merge(field, seen=logged.replaces, standing=standing, incoming=incoming)
        if merged is Merged.KEPT:
            continue
        conflicts.pop(field.id, None)
        if merged is Merged.CONFLICT:
            conflicts[field.id] = Conflict(standing, incoming)
        answers.pop(field.id, None)  # so that they stand in the order in which they were last given
        answers[field.id] = incoming
    return replace(draft, answers=answers, conflicts=conflicts)


def _as_seen(field: Field, given: Given) -> Answer:
    """What an answer replaces may have several values, though its field has since come to take one."""
    if field.is_choice and isinstance(given, list):
        return tuple(value for label in given for value in field.parse(label) or ())
    return field.parse(given)


def _as_row(form: Form, confirmation: Confirmation) -> AnswerRow:
    field = field_with_id(form, confirmation.field_id)
    id_of = field.choices.value_id
    offered = [(id_of(suggestion.value), suggestion.probability) for suggestion in confirmation.offered]
    ticked = [value_id for value_id in map(id_of, confirmation.preselected) if value_id is not None]
    return AnswerRow(
        token=confirmation.token,
        field_id=field.id,
        chosen=field.parse(confirmation.answer),
        offered=[(value_id, probability) for value_id, probability in offered if value_id is not None],
        preselected=ticked if field.is_choice else [str(field.parse(text)) for text in confirmation.preselected[:1]],
        seconds=confirmation.seconds,
        replaces=_as_seen(field, confirmation.replaces),
        confidence=confirmation.confidence,
        check_weight=confirmation.check_weight,
        passed=confirmation.passed,
        keys=confirmation.keys,
    )
