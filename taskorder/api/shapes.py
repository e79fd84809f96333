"""What the routes of the public API share: the form in the address, and records in requests and replies."""

import operator
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Annotated

from fastapi import Depends, Header
from pydantic import BaseModel, Field, StrictFloat, StrictInt, StrictStr

from taskorder.api.application import Served
from taskorder.errors import InputError, NotFoundError
from taskorder.forms.answers import Shown
from taskorder.forms.form import Form
from taskorder.workspace import forms, records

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


def described(page: records.Page) -> list[Record]:
    form = page.records.form
    return [
        Record(
            id=row.id,
            version=row.number,
            author=row.author,
            saved_at=row.saved_at,
            values=values,
            labels=_labels(form, values),
            coded=[form.fields[field_id].name for field_id in row.content.coded],
        )
        for row, values in zip(page.rows, page.records.answers(), strict=True)
    ]


def check_names(stored: forms.StoredForm, names: Iterable[str]) -> None:
    """A 404 would say that the form is missing."""
    try:
        list(map(stored.form.field, names))
    except NotFoundError as error:
        raise InputError(str(error)) from error


def _labels(form: Form, values: Mapping[str, Shown]) -> dict[str, list[str]]:
    return {
        field.name: [
            value if (at := field.choices.own_id(value)) is None else field.choices.label_of(at) for value in answer
        ]
        for field in form.fields
        if field.choices.code_list and isinstance(answer := values[field.name], list)
    }
