"""The Fill page's routes. ui/static/server.js is the other end."""

from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path
from pydantic import BaseModel, Field

from taskorder.entry import Step, Suggestion
from taskorder.form import ISO_DATES
from taskorder.workspace import drafts, examples, forms, open_workspace
from taskorder.workspace.drafts import Confirmation, Draft

router = APIRouter(prefix="/drafts")


def _form_id(form: str) -> int:
    return forms.named(open_workspace(), form).id


FormId = Annotated[int, Depends(_form_id)]
DraftId = Annotated[str, Path(pattern=r"^[0-9a-f]{32}$")]


class SentAnswer(BaseModel, allow_inf_nan=False):
    token: str = Field(pattern=r"^[0-9a-f]{32}$")
    field: int
    answer: str | list[str] | None
    offered: list[Suggestion] = []
    preselected: list[str] = []
    seconds: float | None = None


class Exchange(BaseModel):
    answers: list[SentAnswer] = []
    show: int | Literal["next"] | None = None
    """The field to give suggestions for: by id, or the first that is still open."""


class Save(BaseModel):
    revision: int


@router.get("")
def list_unfinished(form_id: FormId) -> list[dict[str, Any]]:
    return [
        {"id": draft.row.id, "changedAt": draft.row.changed_at, "record": draft.row.record_id, "answers": draft.answers}
        for draft in drafts.unfinished(open_workspace(), form_id)
    ]


@router.post("/{draft_id}")
def exchange(form_id: FormId, draft_id: DraftId, sent: Exchange) -> dict[str, Any]:
    """Store answers and get the next suggestions, in one round trip."""
    workspace = open_workspace()
    confirmations = [
        Confirmation(a.token, a.field, a.answer, a.offered, a.preselected, a.seconds) for a in sent.answers
    ]
    draft = drafts.confirm(workspace, form_id, draft_id, confirmations)
    entry = drafts.as_entry(workspace, draft)
    if isinstance(sent.show, int):
        step: Step | None = entry.suggest(drafts.field_with_id(draft.form, sent.show).name, k=None)
    else:
        step = entry.next(k=None) if sent.show else None
    # The true values stay on the server until the person has been through every field.
    complete = step is None and set(draft.row.field_order) <= set(draft.answers)
    outcome = examples.outcome(workspace, draft) if complete else None
    return {
        "draft": _describe(draft),
        "step": step and _describe_step(draft, step),
        "outcome": outcome and vars(outcome) | {"effortSaved": outcome.effort_saved},
    }


@router.post("/{draft_id}/save")
def save(form_id: FormId, draft_id: DraftId, sent: Save) -> dict[str, int]:
    return {"record": drafts.save(open_workspace(), form_id, draft_id, sent.revision)}


@router.post("/{draft_id}/example")
def load_example(form_id: FormId, draft_id: DraftId) -> None:
    examples.load_example(open_workspace(), form_id, draft_id)


@router.post("/{draft_id}/discard")
def discard(form_id: FormId, draft_id: DraftId) -> None:
    drafts.discard(open_workspace(), form_id, draft_id)


def _describe(draft: Draft) -> dict[str, Any]:
    typed = [field for field in draft.form.fields if field.is_typed]
    return {
        "fields": [
            {"id": field.id, "name": field.name, "kind": field.kind, "example": _example_date(field.date_format)}
            for field in draft.form.fields
        ],
        "opening": [field.id for field in typed if not field.asked_last],
        "choices": draft.row.field_order,
        "closing": [field.id for field in typed if field.asked_last],
        "answers": draft.answers,
        "revision": draft.row.revision,
        "unsaved": draft.row.revision > draft.row.saved_revision,
        "record": draft.row.record_id,
    }


def _example_date(date_format: str | None) -> str | None:
    """A day that cannot be taken for a month."""
    return date_format and date(2026, 12, 31).strftime("%Y-%m-%d" if date_format == ISO_DATES else date_format)


def _describe_step(draft: Draft, step: Step) -> dict[str, Any]:
    return {
        "field": draft.form.field(step.field).id,
        "values": [suggestion.value for suggestion in step.suggestions],
        "probabilities": [round(suggestion.probability, 5) for suggestion in step.suggestions],
        "preselected": step.preselected,
    }
