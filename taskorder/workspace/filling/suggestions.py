"""What the Fill page adds to a step: the newest values, a column's spelling, and the answers of the previous record."""

from collections.abc import Container

from taskorder.assistant_state import AssistantState
from taskorder.changes.blind_checks import Blind
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.scope import Scope
from taskorder.forms.numbers import is_quantity
from taskorder.store import drafts as stored_drafts
from taskorder.store import records as stored_records
from taskorder.workspace import Workspace
from taskorder.workspace.filling.drafts import Draft

_MOST_FRESH = 2


def fresh(assistant: AssistantState, field: Field, listed: Container[str]) -> list[str]:
    """The newest values that the model has never seen. They would rank last, so the page lists them besides."""
    trained = assistant.model.layout
    known = int(trained.sizes[trained.field_ids == field.id].sum())
    added = (
        field.choices.values[each]
        for each in range(known, len(field.choices.values))
        if each not in field.choices.code_list.labels
    )
    return [label for label in added if label in listed][::-1][:_MOST_FRESH]


def as_stored(assistant: AssistantState, field: Field, typed: str) -> str:
    """Return a typed number or date in its column's spelling. What the field cannot read that way stays as it is."""
    if field.kind is Kind.NUMBER:
        is_foreign = is_quantity(typed.strip()) and "%" not in typed
    else:
        is_foreign = field.kind is Kind.DATE and bool(field.problem(typed))
    return assistant.suggester.typed.respelled(field, typed, is_typed=True) if is_foreign else typed


def starting_answers(workspace: Workspace, draft: Draft) -> dict[int, Answer]:
    """By field id, what the open fields start from: the person's previous record, or else a default."""
    fields = [field for field in draft.form.fields if field.logic.default and field.id not in draft.answers]
    scope = Scope(draft.form, draft.answers) if fields else None
    defaults = {field.id: default for field in fields if scope and (default := scope.default(field))}
    return defaults | carried(workspace, draft)


def carried(workspace: Workspace, draft: Draft) -> dict[int, Answer]:
    """By field id, the answers of the person's previous record that a new one starts from."""
    fields = [field for field in draft.form.fields if field.carry_over and field.id not in draft.answers]
    if not fields or draft.row.blind in (Blind.SAMPLE, Blind.RECHECK):
        return {}
    with workspace.reading() as transaction:
        record_id = stored_drafts.last_record_by(transaction, draft.stored.id, draft.row.author)
        found = stored_records.with_ids(transaction, draft.stored.id, [record_id] if record_id else [])
    previous = {field.id: field.current(record.content.answer(field.id)) for record in found for field in fields}
    return {field_id: answer for field_id, answer in previous.items() if answer is not None}
