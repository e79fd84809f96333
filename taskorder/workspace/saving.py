"""Making records: from a draft, or from another program's values. No save overwrites one that it has not seen."""

import hashlib
import json
from collections.abc import Mapping

from taskorder.entry import Given, as_valid_answer
from taskorder.errors import ConflictError, InputError
from taskorder.forms.records import Answer
from taskorder.store import drafts as stored_drafts
from taskorder.store import forms as stored_forms
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored
from taskorder.store.database import Transaction
from taskorder.store.records import RecordRow
from taskorder.workspace import Workspace, answers, drafts, forms, records
from taskorder.workspace.drafts import Draft, Key
from taskorder.workspace.forms import StoredForm

_OTHER_TAB = "This record was changed in another tab. Check it, then save again."


def save(workspace: Workspace, key: Key, revision: int) -> int:
    """Make the draft a record, or a new version of its record. `revision` is the one that the person reviewed."""
    reviewed = drafts.get(workspace, key)
    problems = drafts.problems(
        reviewed, drafts.as_entry(workspace, reviewed)
    )  # may load a model, so not under the lock
    with workspace.writing() as transaction:
        draft = drafts.load(workspace, transaction, key)
        row = draft.row
        if not revision == row.revision == reviewed.row.revision:
            raise ConflictError(_OTHER_TAB)
        if row.record_id is not None and row.revision == row.saved_revision:
            return row.record_id
        current = None if row.record_id is None else stored.get(transaction, key.form_id, row.record_id)
        if current is None or current.version == row.record_version:
            _check(draft.answers, problems)
            return _store_draft(transaction, draft, current, key.author)
        conflict = _catch_up(transaction, draft, current)
    raise ConflictError(conflict)


def submit(
    workspace: Workspace, form_id: int, values: Mapping[str, Given], author: str | None, once_for: str | None
) -> int:
    """Save a record. A repeat by the same author with the same `once_for` gets the first one's id."""
    key, digest = (_digest(part) for part in ([author, once_for], values))
    with workspace.writing() as transaction:
        if once_for is not None and (earlier := stored.submitted(transaction, form_id, key)):
            if earlier[0] != digest:
                raise ConflictError("This Idempotency-Key was used for other values. Give each record its own key.")
            return earlier[1]
        form = forms.load(workspace, transaction, form_id)
        given = {(field := form.form.field(name)).id: as_valid_answer(field, values[name]) for name in values}
        _check(given, answers.problems(form.form, given))
        record_id, _ = _store(transaction, form, given, None, author)
        if once_for is not None:
            stored.note_submission(transaction, form_id, key, digest, record_id)
    return record_id


def _check(given: Mapping[int, Answer], problems: Mapping[int, str]) -> None:
    if all(answer in (None, "") for answer in given.values()):
        raise InputError("There is nothing to save yet. Answer at least one field.")
    if problems:
        raise InputError(" ".join(problems.values()))


def _store_draft(transaction: Transaction, draft: Draft, current: RecordRow | None, author: str | None) -> int:
    row = draft.row
    if (
        current is None
        and row.queue_id is not None
        and not stored_queue.change(transaction, row.queue_id, row.id, done=True)
    ):
        raise ConflictError(
            "This record went back to the queue, and someone else has taken it. Your answers are kept in this draft; "
            "discard it when you no longer need them."
        )
    record_id, version = _store(transaction, draft.stored, draft.answers, current, author)
    stored_drafts.change(transaction, row, saved_revision=row.revision, record_id=record_id, record_version=version)
    return record_id


def _store(
    transaction: Transaction,
    form: StoredForm,
    given: Mapping[int, Answer],
    current: RecordRow | None,
    author: str | None,
) -> tuple[int, int]:
    """The record's id and version. New values join their lists only now, so an abandoned slip leaves no trace."""
    grown, cells = answers.as_cells(form.form, given)
    stored_forms.save(transaction, form.id, form.form, grown)
    if current is None:
        return stored.add_entered(transaction, form.id, grown, cells, author), 1
    if current.cells == cells and not current.deleted:
        return current.id, current.version
    stored.revise(transaction, grown, current, cells, False, author)
    return current.id, current.version + 1


def _catch_up(transaction: Transaction, draft: Draft, current: RecordRow) -> str:
    """Bring the draft up to the record's latest version, keeping all that the person changed. Says what happened."""
    form, row = draft.form, draft.row
    base = next(each for each in stored.versions(transaction, current) if each.version == row.record_version)
    changes = records.differences(form, base, current)
    untouched = {each.field.id: each for each in changes if answers.same(draft.answers.get(each.field.id), each.before)}
    row = stored_drafts.append_given(
        transaction, row, {at: answers.as_chosen(each.field, each.after) for at, each in untouched.items()}
    )
    # The revision rises in any case, so that a Save that is sent again does not pass for a second look.
    stored_drafts.change(transaction, row, record_version=current.version, revision=row.revision + 1)
    who = current.author or "Someone"
    if current.deleted:
        return f"{who} deleted this record meanwhile. Your answers are kept. Save again to bring it back with them."
    told = "; ".join(f'"{each.field.title}" to {records.shown(each.after)}' for each in changes)
    return (
        f"{who} changed this record meanwhile{': ' * bool(told)}{told}. What you changed is kept, and the rest is "
        "brought up to date. Check it, then save again."
    )


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
