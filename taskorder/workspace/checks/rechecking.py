"""Having a saved record answered again, blind, by another person."""

import random
from dataclasses import replace

from taskorder.changes import blanks
from taskorder.changes.blind_checks import Blind, Pair
from taskorder.changes.content import Content, Origin, Turn
from taskorder.changes.record import Record, Selection
from taskorder.errors import ConflictError, InputError
from taskorder.forms.field import Field, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.scope import Scope
from taskorder.store import changesets
from taskorder.store import drafts as stored_drafts
from taskorder.store import records as stored_records
from taskorder.store.checks import rechecks
from taskorder.store.database import Transaction
from taskorder.store.drafts import AnswerRow, DraftRow
from taskorder.store.schema import now
from taskorder.suggesting.backlog import judging
from taskorder.workspace import Workspace, forms, records
from taskorder.workspace.filling import drafts, walking
from taskorder.workspace.filling.drafts import Draft

MOST_AT_ONCE = 1_000


def pick(workspace: Workspace, form_id: int, record_id: int) -> None:
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        content = stored_records.get(transaction, form_id, record_id).content
        if not content.is_in_use or not _asked_again(form, content):
            raise InputError(f"Record {record_id} is not saved, or has no field that a second person could be asked.")
        if not rechecks.add(transaction, form_id, [record_id], is_random=False):
            raise ConflictError(f"Record {record_id} is being checked already. See under Double-checks.")


def draw(workspace: Workspace, form_id: int, among: Selection, count: int) -> int:
    """Ask for second answers to random records that have had none, and return how many that were."""
    record_ids = records.ids(workspace, form_id, among, stored_records.LARGEST_ID)
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        unchecked = sorted(set(record_ids) - rechecks.record_ids(transaction, form_id))
        drawn = random.sample(unchecked, min(count, MOST_AT_ONCE, len(unchecked)))
        found = stored_records.with_ids(transaction, form_id, drawn)
        askable = [record.id for record in found if _asked_again(form, record.content)]
        return rechecks.add(transaction, form_id, askable, is_random=True)


def count_waiting(workspace: Workspace, form_id: int) -> int:
    with workspace.reading() as transaction:
        return rechecks.count_waiting(transaction, form_id)


def are_used(workspace: Workspace, form_id: int) -> bool:
    with workspace.reading() as transaction:
        return rechecks.exist(transaction, form_id)


def withdraw_waiting(workspace: Workspace, form_id: int) -> int:
    with workspace.writing() as transaction:
        return rechecks.withdraw_waiting(transaction, form_id)


def claim(transaction: Transaction, form: Form, row: DraftRow) -> bool:
    """Begin a new draft with what the first person had before them, and no more. False if no record waits."""
    if (recheck := rechecks.next_for(transaction, row.form_id, row.author)) is None:
        return False
    content = stored_records.get(transaction, row.form_id, recheck.record_id).content
    asked = _asked_again(form, content)
    given = [
        AnswerRow(token=f"given-{field.id}", field_id=field.id, chosen=answer if _is_in_sight(form, field) else None)
        for field, answer in zip(form.fields, content.current(form).values(), strict=True)
        if field.id not in asked and not field.logic.calculation
    ]
    row = stored_drafts.begin_with(transaction, replace(row, blind=Blind.RECHECK, recheck_id=recheck.id), given)
    stored_drafts.change(transaction, row, revision=row.revision + 1)  # as for a record of the queue
    claimed_until = now() + drafts.CLAIM_LASTS
    rechecks.change(transaction, recheck.id, draft_id=row.id, holder=row.author, claimed_until=claimed_until)
    return True


def hand_in(workspace: Workspace, draft: Draft) -> None:
    """Store a draft's answers beside those that its record has now. Doing so again does nothing."""
    row, recheck = draft.row, draft.recheck
    if recheck and recheck.answered_at and recheck.draft_id == row.id and not draft.log:
        return
    if recheck is None or draft.loss:
        raise ConflictError(draft.loss)
    if all(logged.chosen is None for logged in draft.log):
        raise InputError("Answer at least one field. To leave this check to someone else, discard it.")
    if problems := walking.problems(draft, walking.as_entry(workspace, draft)):
        raise InputError(" ".join(problems.values()))
    pairs = _pairs(workspace, draft, records.with_versions(workspace, row.form_id, recheck.record_id)[0])
    with workspace.writing() as transaction:
        current = stored_drafts.get(transaction, row.id)
        if current is None or current.revision != row.revision:
            raise ConflictError("This check was changed in another tab. Look it over, then save again.")
        is_sent_twice = current.saved_revision == row.revision
        if not is_sent_twice and not rechecks.hand_in(transaction, recheck.id, row.id, pairs):
            raise ConflictError("This check has just gone to someone else. Discard it, and take the next.")
        stored_drafts.change(transaction, row, saved_revision=row.revision)


def _asked_again(form: Form, content: Content) -> set[int]:
    """What came with a queued row is given, as it was to the first person. No two people write the same prose."""
    was_queued = content.pending.turn is Turn.OVER
    return {
        field.id
        for field in blanks.askable(form)
        if not (was_queued and content.answer(field.id) and content.origin(field.id) is Origin.IMPORTED)
        and field.kind is not Kind.DOCUMENT
        and (field.kind is not Kind.TEXT or field.id in form.typed_steps or form.is_known_at_start(field))
    }


def _is_in_sight(form: Form, field: Field) -> bool:
    """A closing text or an ignored column could give the first answers away."""
    if field.presence is Presence.CONTEXT:
        return True
    return field.is_asked and (field.kind is not Kind.TEXT or form.is_known_at_start(field))


def _pairs(workspace: Workspace, draft: Draft, record: Record) -> list[Pair]:
    form, content = draft.form, record.content
    suggester = walking.assistant_of(workspace, draft).suggester
    with workspace.reading() as transaction:
        sources = changesets.with_ids(transaction, {stamp.changeset_id for stamp in content.stamps.values()})
    closed = Scope.finished(form, draft.answers).closed
    pairs = []
    for field in (form.fields[field_id] for field_id in draft.answers):
        if field.id in closed or (field.id in draft.base and field.id not in draft.changed):
            continue
        first, second = field.current(content.answer(field.id)), field.current(draft.answers[field.id])
        origin = content.origin(field.id)
        author = (
            sources[content.stamps[field.id].changeset_id].author if origin in (Origin.GIVEN, Origin.PASSED) else None
        )
        agrees = judging.is_same(suggester, field, first, second) or (second is not None and not first and not second)
        pairs.append(Pair(field.id, first, second, origin, author, agrees))
    return pairs
