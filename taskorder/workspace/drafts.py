"""Records in progress.

The caller picks a draft's id, and the draft is stored with its first answer. Every call here can be
repeated safely, because a sender that got no reply cannot know whether it arrived.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from taskorder.assistant import Assistant
from taskorder.entry import Entry, Suggestion, as_valid_answer
from taskorder.errors import ConflictError, InputError, not_found
from taskorder.form import Field, Form
from taskorder.records import Answer, Cell
from taskorder.store import drafts as stored
from taskorder.store import forms as stored_forms
from taskorder.store import models as stored_models
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.drafts import AnswerRow, Chosen, DraftRow
from taskorder.workspace import Workspace, forms, models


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
    form: Form
    answers: dict[int, Answer]
    """By field id. A skipped field is here with None; one that was never reached is absent."""


def get(workspace: Workspace, form_id: int, draft_id: str) -> Draft:
    with workspace.reading() as transaction:
        return _with_answers(transaction, *find_or_begin(workspace, transaction, form_id, draft_id, store=False))


def confirm(workspace: Workspace, form_id: int, draft_id: str, confirmations: Sequence[Confirmation]) -> Draft:
    """Store answers. On a draft that was saved, they are a correction that waits for another Save."""
    if not confirmations:
        return get(workspace, form_id, draft_id)
    with workspace.writing() as transaction:
        row, form = find_or_begin(workspace, transaction, form_id, draft_id)
        for confirmation in confirmations:
            row = stored.append(transaction, row, _as_row(form, confirmation))
        return _with_answers(transaction, row, form)


def save(workspace: Workspace, form_id: int, draft_id: str, revision: int) -> int:
    """Make the draft a record, or a new version of its record. `revision` is the one the person reviewed."""
    with workspace.writing() as transaction:
        row, form = find_or_begin(workspace, transaction, form_id, draft_id, store=False)
        if row.revision != revision:
            raise ConflictError("This record was changed in another tab. Check it, then save again.")
        if row.record_id is not None and row.revision == row.saved_revision:
            return row.record_id
        answers = _with_answers(transaction, row, form).answers
        if all(answer in (None, "") for answer in answers.values()):
            raise InputError("There is nothing to save yet. Answer at least one field.")
        cells = [_as_cell(transaction, form_id, field, answers.get(field.id)) for field in form.fields]
        if row.record_id is None or row.record_version is None:
            record_id, version = stored_records.add_entered(transaction, form_id, cells), 1
        else:
            record_id = row.record_id
            version = stored_records.replace(transaction, record_id, row.record_version, cells)
        stored.mark_saved(transaction, row, record_id, version)
    return record_id


def discard(workspace: Workspace, form_id: int, draft_id: str) -> None:
    """Drop the answers given since the last Save."""
    with workspace.writing() as transaction:
        row, _ = find_or_begin(workspace, transaction, form_id, draft_id, store=False)
        stored.discard_unsaved(transaction, row)


def unfinished(workspace: Workspace, form_id: int) -> list[Draft]:
    """Drafts with answers that are not saved, latest first."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        found = [_with_answers(transaction, row, form) for row in stored.unsaved(transaction, form_id)]
    return [draft for draft in found if any(answer not in (None, "") for answer in draft.answers.values())]


def assistant_of(workspace: Workspace, draft: Draft) -> Assistant:
    """The model and the order that the draft began with."""
    return models.assistant_for(workspace, draft.row.model_id, draft.form, draft.row.field_order)


def as_entry(workspace: Workspace, draft: Draft) -> Entry:
    entry = assistant_of(workspace, draft).start()
    for field_id, answer in draft.answers.items():
        entry.answer(draft.form.fields[field_id].name, answer)
    return entry


def find_or_begin(
    workspace: Workspace, transaction: Transaction, form_id: int, draft_id: str, store: bool = True
) -> tuple[DraftRow, Form]:
    form = forms.load(workspace, transaction, form_id)
    row = stored.get(transaction, draft_id)
    if row is None:
        model_id = stored_models.current_id(transaction, form_id)
        if model_id is None or form.order is None:
            raise ConflictError(f'"{form.form.name}" is still learning from its records. Try again in a moment.')
        row = DraftRow(draft_id, form_id, model_id, list(form.order))
        if store:
            stored.add(transaction, row)
    if row.form_id != form_id:
        raise InputError("This link is to a draft of another form. Start a new record, or pick that form.")
    return row, form.form


def field_with_id(form: Form, field_id: int) -> Field:
    if field_id not in range(len(form.fields)):
        raise not_found("field", field_id, (field.name for field in form.fields))
    return form.fields[field_id]


def _with_answers(transaction: Transaction, row: DraftRow, form: Form) -> Draft:
    standing = stored.standing_answers(transaction, row.id)
    return Draft(row, form, {field_id: _as_answer(form.fields[field_id], standing[field_id]) for field_id in standing})


def _as_answer(field: Field, chosen: Chosen) -> Answer:
    if isinstance(chosen, list):
        return field.spell(field.values[item] if isinstance(item, int) else item for item in chosen)
    return chosen


def _as_row(form: Form, confirmation: Confirmation) -> AnswerRow:
    field = field_with_id(form, confirmation.field_id)
    answer = as_valid_answer(field, confirmation.answer)
    chosen: Chosen = answer if not isinstance(answer, list) else [_id_or_label(field, label) for label in answer]
    offered = [(field.value_id(each.value), each.probability) for each in confirmation.offered]
    return AnswerRow(
        confirmation.token,
        field.id,
        chosen,
        [(value_id, probability) for value_id, probability in offered if value_id is not None],
        [value_id for value_id in map(field.value_id, confirmation.preselected) if value_id is not None],
        confirmation.seconds,
    )


def _id_or_label(field: Field, label: str) -> int | str:
    value_id = field.value_id(label)
    return label if value_id is None else value_id


def _as_cell(transaction: Transaction, form_id: int, field: Field, answer: Answer) -> Cell:
    """New values join the field's list only now, so that a slip in an abandoned draft leaves no trace."""
    if not isinstance(answer, list):
        return answer
    new = [label for label in answer if field.value_id(label) is None]
    stored_forms.add_values(transaction, form_id, field.id, len(field.values), new)
    items = (_id_or_label(field, label) for label in answer)
    return tuple(item if isinstance(item, int) else len(field.values) + new.index(item) for item in items)
