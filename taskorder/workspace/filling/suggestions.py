"""What the Fill page adds to a step: the newest values, and the answers of the previous record."""

from collections.abc import Container

from taskorder.assistant import Assistant, suggester_of
from taskorder.forms.form import Field
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Answer
from taskorder.store import drafts as stored_drafts
from taskorder.store import records as stored_records
from taskorder.workspace import Workspace, answers
from taskorder.workspace.filling.drafts import Draft

_MOST_FRESH = 2


def fresh(assistant: Assistant, field: Field, listed: Container[str]) -> list[str]:
    """The newest values that the model has never seen. They would rank last, so the page lists them besides."""
    trained = suggester_of(assistant).model.layout
    known = int(trained.sizes[trained.field_ids == field.id].sum())
    added = (field.values[each] for each in range(known, len(field.values)) if each not in field.code_list.labels)
    return [label for label in added if label in listed][::-1][:_MOST_FRESH]


def starting_answers(workspace: Workspace, draft: Draft) -> dict[int, Answer]:
    """By field id, what the open fields start from: the person's previous record, or else a default."""
    fields = [field for field in draft.form.fields if field.default and field.id not in draft.answers]
    scope = Scope(draft.form, draft.answers) if fields else None
    defaults = {field.id: default for field in fields if scope and (default := scope.default(field))}
    return defaults | carried(workspace, draft)


def carried(workspace: Workspace, draft: Draft) -> dict[int, Answer]:
    """By field id, the answers of the person's previous record that a new one starts from."""
    fields = [field for field in draft.form.fields if field.carry_over and field.id not in draft.answers]
    if not fields:
        return {}
    with workspace.reading() as transaction:
        record_id = stored_drafts.last_record_by(transaction, draft.stored.id, draft.row.author)
        previous = answers.from_cells(
            draft.form, stored_records.get(transaction, draft.stored.id, record_id).cells if record_id else ()
        )
    return {field.id: previous[field.id] for field in fields if previous[field.id] is not None}
