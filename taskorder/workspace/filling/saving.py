"""Making records: from a draft, or from another program's values. No save overwrites one that it has not seen."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest

from taskorder.entry import Given, as_valid_answer
from taskorder.errors import ConflictError, InputError, quoted
from taskorder.forms.form import Form
from taskorder.forms.records import Answer, Cell, Provenance
from taskorder.store import drafts as stored_drafts
from taskorder.store import forms as stored_forms
from taskorder.store import keys
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored
from taskorder.store.database import Transaction
from taskorder.store.records import CheckedStep, Content, RecordRow
from taskorder.workspace import Workspace, answers, forms, identity, queue
from taskorder.workspace.filling import drafts, walking
from taskorder.workspace.filling.drafts import Draft, Key
from taskorder.workspace.forms import StoredForm

_OTHER_TAB = "This record was changed in another tab. Check it, then save again."


def save(workspace: Workspace, key: Key, revision: int) -> int:
    """Apply a draft's change, and close the draft. `revision` is the one that the person reviewed."""
    reviewed = drafts.get(workspace, key)
    problems = walking.problems(reviewed, walking.as_entry(workspace, reviewed))  # slow, so not under the lock
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, key.form_id)
        draft = drafts.assemble(transaction, drafts.find(transaction, form, key), form)
        if revision != draft.row.revision:
            raise ConflictError(_OTHER_TAB)
        if notice := deletion_notice(draft):
            raise ConflictError(notice)
        if draft.record and draft.row.is_closed:  # the same Save, sent again
            went_on = reviewed.row.id != draft.row.id and reviewed.log
            if went_on or draft.record.version != draft.row.record_version:
                raise ConflictError(_OTHER_TAB)
            return draft.record.id
        if draft.rivals:
            names = quoted(draft.form.fields[field_id].title for field_id in draft.rivals)
            raise ConflictError(f"{names} got another answer elsewhere meanwhile. Choose which to keep, then save.")
        if draft.answers != reviewed.answers:
            raise ConflictError("Someone saved this record at the same moment. Check it, then save again.")
        _check(draft.answers, problems)
        saved = answers.to_save(draft.form, draft.answers, draft.base if draft.record else None)
        return _store_draft(transaction, replace(draft, answers=saved), key.author)


def deletion_notice(draft: Draft) -> str | None:
    if draft.record is None or not draft.record.deleted:
        return None
    return (
        f"{draft.record.author or 'Someone'} deleted record {draft.record.id}. Your answers are kept. To save them, "
        "first bring the record back from Deleted on the Records page."
    )


def id_problems(workspace: Workspace, draft: Draft) -> dict[int, str]:
    """What Save would say of a typed id, so that nobody keys in a whole record that is there already."""
    field = draft.form.id_field
    if field is None or field.id not in draft.changed:
        return {}
    _, cells = answers.as_cells(draft.form, {field.id: draft.answers[field.id]})
    own_record = draft.queued.record_id if draft.queued else draft.row.record_id
    with workspace.reading() as transaction:
        notice = identity.taken_notice(transaction, draft.stored, cells, own_record)
    return {field.id: notice} if notice else {}


def unlisted(draft: Draft) -> dict[int, list[str]]:
    """By field id, the values that saving would add to its list."""
    return {
        field.id: new
        for field in draft.form.choice_fields
        if (new := [label for label in draft.answers.get(field.id) or () if field.value_id(label) is None])
    }


def is_unconsidered(draft: Draft) -> bool:
    """Whether a new record has no text and only what was ticked anyway, as a few stray presses of Enter leave it."""
    if draft.base or any(isinstance(answer, str) and answer.strip() for answer in draft.answers.values()):
        return False
    return all(set(each.chosen) == set(each.preselected) for each in draft.log if isinstance(each.chosen, list))


def submit(
    workspace: Workspace, form_id: int, values: Mapping[str, Given], author: str | None, once_for: str | None
) -> int:
    """Save a record. A repeat by the same author with the same `once_for` gets the first one's id.

    Released programs rely on it to add a record whatever its id. `exchange.put` keeps each id once.
    """
    key, digest = (_digest(part) for part in ([author, once_for], values))
    with workspace.writing() as transaction:
        if once_for is not None and (earlier := stored.submitted(transaction, form_id, key)):
            if earlier[0] != digest:
                raise ConflictError("This Idempotency-Key was used for other values. Give each record its own key.")
            return earlier[1]
        form = forms.load(workspace, transaction, form_id)
        given = {(field := form.form.field(name)).id: as_valid_answer(field, values[name]) for name in values}
        saved = answers.to_save(form.form, given)
        answers.require_applying(form.form, given, saved)
        _check(given, answers.problems(form.form, given))
        grown, cells = _as_cells(transaction, form, saved)
        [record_id] = stored.add_all(transaction, form.id, grown, [Content(cells, {})], author)
        if once_for is not None:
            stored.note_submission(transaction, form_id, key, digest, record_id)
    return record_id


def _check(given: Mapping[int, Answer], problems: Mapping[int, str]) -> None:
    if all(answer in (None, "") for answer in given.values()):
        raise InputError("There is nothing to save yet. Answer at least one field.")
    if problems:
        raise InputError(" ".join(problems.values()))


def _store_draft(transaction: Transaction, draft: Draft, author: str | None) -> int:
    row = draft.row
    if draft.record:
        record_id = draft.record.id
        version = _revise(transaction, draft, draft.record, author)
    elif row.queue_id is None or stored_queue.change(transaction, row.queue_id, row.id, done=True):
        record_id, version = _add(transaction, draft, author)
    else:
        raise ConflictError(queue.loss_notice(draft) or queue.CLAIM_LOST)
    stored_drafts.change(transaction, row, saved_revision=row.revision, record_id=record_id, record_version=version)
    return record_id


def _add(transaction: Transaction, draft: Draft, author: str | None) -> tuple[int, int]:
    """Returns the record's id and version. A queued row completes the record that has its id."""
    form, cells = _as_cells(transaction, draft.stored, draft.answers)
    content = Content(cells, draft.provenance, checks=_checks(draft))
    known = identity.record_with_id(transaction, draft.stored, cells)
    if known and draft.queued and known.id == draft.queued.record_id:
        completed = identity.completed(form, known, content)
        stored.revise_all(transaction, draft.stored.id, form, [(known, completed)], author)
        return known.id, known.version + 1
    identity.require_free(transaction, draft.stored, cells)
    [record_id] = stored.add_all(transaction, draft.stored.id, form, [content], author)
    return record_id, 1


def _as_cells(transaction: Transaction, form: StoredForm, given: Mapping[int, Answer]) -> tuple[Form, tuple[Cell, ...]]:
    """New values join their lists only now, so an abandoned slip leaves no trace."""
    grown, cells = answers.as_cells(form.form, given)
    stored_forms.save(transaction, form.id, form.form, grown)
    return grown, cells


def _checks(draft: Draft) -> list[CheckedStep]:
    """The first stop at each field, where that tested what was offered."""
    steps = {
        each.field_id: CheckedStep(each.field_id, each.confidence, each.preselected, each.check_weight)
        for each in reversed(draft.log)
        if each.confidence is not None and each.check_weight is not None
    }
    return [step for step in reversed(steps.values()) if draft.answers[step.field_id] is not None]


def _revise(transaction: Transaction, draft: Draft, record: RecordRow, author: str | None) -> int:
    """Returns the record's version. Other cells stay as they are stored, so a merge of values can still be undone."""
    changed = draft.changed
    unconfirmed = {at: each for at, each in record.provenance.items() if each is not Provenance.CONFIRMED}
    if not changed and draft.provenance == unconfirmed:
        return record.version
    grown, new_cells = _as_cells(transaction, draft.stored, draft.answers)
    pairs = zip_longest(record.cells, new_cells)
    cells = [new if field_id in changed else old for field_id, (old, new) in enumerate(pairs)]
    if keys.id_of(grown, cells) != keys.id_of(grown, record.cells):
        identity.require_free(transaction, draft.stored, cells)
    stored.revise_all(transaction, draft.stored.id, grown, [(record, Content(cells, draft.provenance))], author)
    return record.version + 1


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
