"""Forms, with their fields and values."""

import uuid
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from taskorder.forms import flat
from taskorder.forms.code_list import NO_CODE_LIST
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.runtime import plain
from taskorder.store import keys
from taskorder.store.database import Transaction
from taskorder.store.schema import field_values, fields, forms


@dataclass(frozen=True)
class FormRow:
    id: int
    name: str
    revision: int
    field_order: list[int] | None
    proposed_order: list[int] | None
    model_id: int | None
    reading: dict[str, Any]
    indexed: bool
    epoch: str | None


_ROWS = sa.select(*(forms.c[name] for name in FormRow.__annotations__)).filter_by(hidden=False).order_by(forms.c.id)


def all_rows(transaction: Transaction) -> list[FormRow]:
    return [FormRow(*row) for row in transaction.execute(_ROWS)]


def add_hidden(transaction: Transaction, form: Form, reading: dict[str, Any]) -> int:
    """Store a form that nobody sees, and that does not hold its name, until it is revealed."""
    name = _hidden_name()
    insert = forms.insert().values(name=name, hidden=True, revision=0, settings={}, reading=reading, epoch=new_epoch())
    form_id: int = transaction.execute(insert.returning(forms.c.id)).scalar_one()
    save(transaction, form_id, Form(name, ()), replace(form, name=name))
    change(transaction, form_id, indexed=True)
    return form_id


def reveal(transaction: Transaction, form_id: int, name: str) -> None:
    change(transaction, form_id, name=name, hidden=False)


def hide(transaction: Transaction, form_id: int) -> None:
    """Take a form out of sight for good, and free its name. A sweep removes its rows."""
    change(transaction, form_id, name=_hidden_name(), hidden=True)


def save(transaction: Transaction, form_id: int, old: Form, new: Form) -> None:
    """Store what differs from `old`, which is the form as the database has it."""
    if new == old:
        return
    for changed in new.fields:
        if (before := old.fields[changed.id] if changed.id < len(old.fields) else None) != changed:
            _save_field(transaction, form_id, before, changed)
    settings = {
        name: part for name, part in flat.dump(replace(new, fields=())).items() if name not in ("name", "fields")
    }
    change(transaction, form_id, name=new.name, settings=settings, revision=forms.c.revision + 1)
    if keys.grounds(new, len(old.fields)) != keys.grounds(old, len(old.fields)):
        change(transaction, form_id, indexed=False)


def change(transaction: Transaction, form_id: int, **columns: object) -> None:
    transaction.execute(forms.update().filter_by(id=form_id).values(columns))


def load(transaction: Transaction, form: FormRow) -> Form:
    labels = defaultdict(list)
    values = sa.select(field_values.c.field_id, field_values.c.label).filter_by(form_id=form.id)
    for field_id, label in transaction.execute(values.order_by(field_values.c.id)):
        labels[field_id].append(label)
    rows = transaction.execute(sa.select(fields).filter_by(form_id=form.id).order_by(fields.c.id))
    loaded = [row.settings | {"id": row.id, "values": labels[row.id], "code_list": row.code_list or {}} for row in rows]
    settings = transaction.execute(sa.select(forms.c.settings).filter_by(id=form.id)).scalar_one()
    return flat.load(Form, settings | {"name": form.name, "fields": loaded})


def layout_of(transaction: Transaction, form_id: int) -> dict[str, Any] | None:
    layout: dict[str, Any] | None = transaction.scalar(sa.select(forms.c.layout).filter_by(id=form_id))
    return layout


def keep_first_layout(transaction: Transaction, form_id: int, layout: dict[str, Any]) -> None:
    transaction.execute(forms.update().filter_by(id=form_id).where(forms.c.layout.is_(None)).values(layout=layout))


def new_epoch() -> str:
    return uuid.uuid4().hex[:12]


def _hidden_name() -> str:
    return f"/{uuid.uuid4().hex}"  # no real name has a slash


def _save_field(transaction: Transaction, form_id: int, old: Field | None, new: Field) -> None:
    settings = flat.dump(new.with_choices(values=(), code_list=NO_CODE_LIST))
    columns = {"settings": {name: part for name, part in settings.items() if name not in ("id", "values", "code_list")}}
    if new.choices.code_list != (old.choices.code_list if old else NO_CODE_LIST):
        columns["code_list"] = plain.dump(new.choices.code_list)
    if old is None:
        transaction.execute(fields.insert().values(form_id=form_id, id=new.id, **columns))
    else:
        transaction.execute(fields.update().filter_by(form_id=form_id, id=new.id).values(columns))
    owner = {"form_id": form_id, "field_id": new.id}
    known = old.choices.values if old else ()
    for value_id, (before, label) in enumerate(zip(known, new.choices.values, strict=False)):
        if label != before:
            transaction.execute(field_values.update().filter_by(**owner, id=value_id).values(label=label))
    added = enumerate(new.choices.values[len(known) :], len(known))
    if rows := [owner | {"id": value_id, "label": label} for value_id, label in added]:
        transaction.execute(field_values.insert(), rows)
