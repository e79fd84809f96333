"""What the routes of the public API share: the form in the address, and records in requests and replies."""

import operator
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Annotated

from fastapi import Depends, Header
from pydantic import BaseModel, Field, StrictFloat, StrictInt, StrictStr

from taskorder.api.application import Served
from taskorder.errors import InputError, NotFoundError
from taskorder.forms.answers import Answer, Shown
from taskorder.forms.form import Form
from taskorder.forms.logic.scope import Scope
from taskorder.workspace import Workspace, forms, records
from taskorder.workspace.backlog import runs
from taskorder.workspace.backlog.runs import MachineAnswers

Value = StrictStr | StrictInt | StrictFloat
# Each fault holds a copy of its field's name, which may be megabytes long.
_Several = Annotated[list[Value], Field(fail_fast=True)]


def _form(workspace: Served, form: str) -> forms.StoredForm:
    return forms.named(workspace, form)


NamedForm = Annotated[forms.StoredForm, Depends(_form)]
IdempotencyKey = Annotated[str | None, Header(min_length=1, description="A repeat gets the first reply.")]


class Values(BaseModel, extra="forbid", allow_inf_nan=False):
    values: dict[str, Value | _Several | None] = Field(
        description='By field name. [] is the answer "none", and null is a field that was skipped.', fail_fast=True
    )


class Saved(BaseModel):
    id: int


class MachineAnswer(BaseModel):
    value: str | list[str] | None
    confidence: float | None = Field(description="It is null for a run of release 0.2.")
    run: int
    run_by: str | None
    run_at: datetime
    undone: bool = Field(description="Whether the run was undone. What people had confirmed of it stays.")


class Record(Saved):
    version: int
    author: str | None
    saved_at: datetime
    values: dict[str, str | list[str] | None]
    labels: dict[str, list[str]] = Field(
        {}, exclude_if=operator.not_, description="For each field with a code list, the labels of its values."
    )
    coded: list[str] = Field(
        [], exclude_if=operator.not_, description="The fields that were filled in with no one looking, if any were."
    )
    machine: dict[str, MachineAnswer] = Field(
        {}, exclude_if=operator.not_, description="What a coding run filled in, also where it was corrected since."
    )


def described(workspace: Workspace, page: records.Page) -> list[Record]:
    form = page.records.form
    coded = runs.latest(workspace, [row.id for row in page.rows])
    return [
        Record(
            id=row.id,
            version=row.number,
            author=row.author,
            saved_at=row.saved_at,
            values=values,
            labels=_labels(form, values),
            coded=[form.fields[field_id].name for field_id in row.content.coded],
            machine=_machine(form, coded[row.id]) if row.id in coded else {},
        )
        for row, values in zip(page.rows, page.records.answers(), strict=True)
    ]


def check_names(stored: forms.StoredForm, names: Iterable[str]) -> None:
    """A 404 would say that the form is missing."""
    try:
        list(map(stored.form.field, names))
    except NotFoundError as error:
        raise InputError(str(error)) from error


def _machine(form: Form, coded: MachineAnswers) -> dict[str, MachineAnswer]:
    run = coded.run
    return {
        form.fields[field_id].name: MachineAnswer(
            value=form.fields[field_id].show(answer),
            confidence=confidence,
            run=run.id,
            run_by=run.author,
            run_at=run.made_at,
            undone=run.is_undone,
        )
        for field_id, (answer, confidence) in coded.answers.items()
    }


def _labels(form: Form, values: Mapping[str, Shown]) -> dict[str, list[str]]:
    listed = [field for field in form.fields if field.choices.code_list and isinstance(values[field.name], list)]
    if any(field.labels_vary for field in listed):
        answers = {field.id: field.current(_as_answer(values[field.name])) for field in form.fields}
        listed = list(map(Scope(form, answers).labelled, listed))
    return {
        field.name: [
            value if (at := field.choices.own_id(value)) is None else field.choices.label_of(at)
            for value in values[field.name] or ()
        ]
        for field in listed
    }


def _as_answer(shown: Shown) -> Answer:
    return tuple(shown) if isinstance(shown, list) else shown
