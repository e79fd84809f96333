"""Forms, their fields and values, and the files that they came from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from taskorder.form import Field, Form, Kind
from taskorder.store.database import Transaction
from taskorder.store.schema import field_values, fields, forms, sources

_NOT_SETTINGS = ("id", "name", "kind", "values")


@dataclass(frozen=True)
class FormRow:
    id: int
    name: str
    revision: int
    order: tuple[int, ...] | None
    """The ids of the choice fields as they are asked. None until the form is trained."""


def all_rows(transaction: Transaction) -> list[FormRow]:
    found = transaction.execute(sa.select(forms).order_by(forms.c.id))
    return [FormRow(row.id, row.name, row.revision, row.field_order and tuple(row.field_order)) for row in found]


def add(transaction: Transaction, form: Form, digest: str, notes: Sequence[str]) -> int:
    insert = forms.insert().values(name=form.name, revision=0).returning(forms.c.id)
    form_id: int = transaction.execute(insert).scalar_one()
    transaction.execute(sources.insert().values(form_id=form_id, digest=digest, notes=list(notes)))
    for field in form.fields:
        settings = {name: value for name, value in asdict(field).items() if name not in _NOT_SETTINGS}
        row = {"form_id": form_id, "id": field.id, "name": field.name, "kind": field.kind, "settings": settings}
        transaction.execute(fields.insert(), row)
        add_values(transaction, form_id, field.id, 0, field.values)
    return form_id


def add_values(transaction: Transaction, form_id: int, field_id: int, first_id: int, labels: Sequence[str]) -> None:
    if labels:
        owner = {"form_id": form_id, "field_id": field_id}
        rows = [owner | {"id": value_id, "label": label} for value_id, label in enumerate(labels, first_id)]
        transaction.execute(field_values.insert(), rows)
        transaction.execute(forms.update().where(forms.c.id == form_id).values(revision=forms.c.revision + 1))


def load(transaction: Transaction, form: FormRow) -> Form:
    labels = defaultdict(list)
    values = sa.select(field_values.c.field_id, field_values.c.label).filter_by(form_id=form.id)
    for field_id, label in transaction.execute(values.order_by(field_values.c.id)):
        labels[field_id].append(label)
    rows = transaction.execute(sa.select(fields).filter_by(form_id=form.id).order_by(fields.c.id))
    loaded = (Field(row.id, row.name, Kind(row.kind), tuple(labels[row.id]), **row.settings) for row in rows)
    return Form(form.name, tuple(loaded))


def set_order(transaction: Transaction, form_id: int, order: Sequence[int]) -> None:
    transaction.execute(forms.update().where(forms.c.id == form_id).values(field_order=list(order)))


def imported_from(transaction: Transaction, digest: str) -> int | None:
    """The id of the form that a file went into."""
    form_id: int | None = transaction.scalar(sa.select(sources.c.form_id).filter_by(digest=digest))
    return form_id
