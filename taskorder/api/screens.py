"""What the Fill page needs to draw a draft, under the names that its scripts use."""

from datetime import date
from typing import Any

from taskorder.entry import Step
from taskorder.forms.dates import ISO_DATES
from taskorder.forms.form import Field, Need, value_key
from taskorder.forms.value_search import rows_are_numbered, search_key
from taskorder.workspace import Workspace, drafts, examples, explanations, suggestions
from taskorder.workspace.drafts import Draft


def after(workspace: Workspace, draft: Draft, show: int | str | None) -> dict[str, Any]:
    entry, step = drafts.as_entry(workspace, draft), None
    if show not in (None, "review"):
        name = drafts.field_with_id(draft.form, show).name if isinstance(show, int) else None
        step = suggestions.step(entry, name, suggestions.habits(workspace, draft.stored, entry))
    reviewing = show is not None and step is None
    # The true values stay on the server until the person has been through every field.
    outcome = examples.outcome(workspace, draft) if reviewing and set(draft.order) <= set(draft.answers) else None
    return {
        "draft": _draft(draft)
        | {"problems": drafts.problems(draft, entry), "carried": suggestions.carried(workspace, draft)},
        "step": step and _step(workspace, draft, step),
        "doubts": explanations.doubts(workspace, draft, entry) if reviewing and not draft.row.unaided else {},
        "outcome": outcome and vars(outcome) | {"effortSaved": outcome.effort_saved},
    }


def _draft(draft: Draft) -> dict[str, Any]:
    typed, row = [field for field in draft.form.fields if field.is_typed], draft.row
    return {
        "fields": list(map(_field, draft.form.fields)),
        "opening": [field.id for field in typed if not field.asked_last],
        "choices": draft.order,
        "closing": [field.id for field in typed if field.asked_last],
        "answers": draft.answers,
        "unlisted": drafts.unlisted(draft),
        "revision": row.revision,
        "unsaved": row.revision > row.saved_revision,
        "record": row.record_id,
        "queued": row.queue_id is not None and row.record_id is None,
        "adaptive": draft.form.settings.adaptive and not row.unaided,
        "unaided": row.unaided,
    }


def _field(field: Field) -> dict[str, Any]:
    written_as = "%Y-%m-%d" if field.date_format == ISO_DATES else field.date_format
    return {
        "id": field.id,
        "name": field.title,
        "kind": field.kind,
        "help": field.help,
        "required": field.need is not Need.OPTIONAL,
        "mayBeNone": field.need is not Need.REQUIRED,
        "closed": field.closed,
        "example": written_as and date(2026, 12, 31).strftime(written_as),  # a day that cannot be taken for a month
    }


def _step(workspace: Workspace, draft: Draft, step: Step) -> dict[str, Any]:
    field = draft.form.field(step.field)
    values = [suggestion.value for suggestion in step.suggestions]
    if draft.row.unaided:
        values.sort(key=value_key)
    listing = {
        "field": field.id,
        "values": values,
        "searchKeys": list(map(search_key, values)),
        "numbered": rows_are_numbered(values),
    }
    if draft.row.unaided:
        return listing | {"withheld": step.preselected}
    return listing | {
        "probabilities": [round(suggestion.probability, 5) for suggestion in step.suggestions],
        "preselected": step.preselected,
        "unsure": step.unsure,
        "fresh": suggestions.fresh(drafts.assistant_of(workspace, draft), field, step),
    }
