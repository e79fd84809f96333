"""A model's step, with what the workspace knows and the model cannot: the records saved since it was trained."""

from collections.abc import Container
from dataclasses import replace
from typing import TypeAlias

from taskorder.assistant import Assistant, suggester_of
from taskorder.entry import Entry, Step, Suggestion, opening_of
from taskorder.forms.form import Field
from taskorder.forms.records import Answer
from taskorder.store import drafts as stored_drafts
from taskorder.store import records as stored_records
from taskorder.store.searching import text_key
from taskorder.workspace import Workspace, answers
from taskorder.workspace.drafts import Draft
from taskorder.workspace.forms import StoredForm

Habits: TypeAlias = dict[str, list[str]]
"""By field name."""

HABIT_AFTER = 5
_HABIT_HOLDS = (HABIT_AFTER + 1) / (HABIT_AFTER + 2)  # Laplace's rule of succession
_MOST_FRESH = 2


def habits(workspace: Workspace, form: StoredForm, entry: Entry) -> Habits:
    """The answers that people gave each of the last few times that this very text came up."""
    if (key := text_key(opening_of(form.form, entry.values).text)) is None:
        return {}
    with workspace.reading() as transaction:
        rows = stored_records.with_text(transaction, form.id, key, HABIT_AFTER)
    if len(rows) < HABIT_AFTER:
        return {}
    first, *others = (answers.from_cells(form.form, row.cells) for row in rows)
    return {
        form.form.fields[field_id].name: answer
        for field_id, answer in first.items()
        if isinstance(answer, list) and all(answers.same(answer, other[field_id]) for other in others)
    }


def step(entry: Entry, field: str | None, usual: Habits, k: int) -> Step | None:
    """For a field, or else the next one."""
    ranked = None if usual else k
    found = entry.next(ranked) if field is None else entry.suggest(field, ranked)
    habit = usual.get(found.field) if found else None
    if found is None or habit is None or not set(habit) <= {each.value for each in found.suggestions}:
        return found and replace(found, suggestions=found.suggestions[:k])
    mixed = (
        Suggestion(each.value, _HABIT_HOLDS * (each.value in habit) + (1 - _HABIT_HOLDS) * each.probability)
        for each in found.suggestions
    )
    return replace(
        found, suggestions=sorted(mixed, key=lambda each: -each.probability)[:k], preselected=habit, unsure=False
    )


def fresh(assistant: Assistant, field: Field, listed: Container[str]) -> list[str]:
    """The newest values that the model has never seen. They would rank last, so the page lists them besides."""
    trained = suggester_of(assistant).model.layout
    known = int(trained.sizes[trained.field_ids == field.id].sum())
    return [label for label in field.values[known:] if label in listed][::-1][:_MOST_FRESH]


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
