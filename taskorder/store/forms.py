"""Forms, their fields and values, and the files that they came from."""

import uuid
from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from taskorder.forms.code_list import NO_CODE_LIST
from taskorder.forms.form import Field, Form
from taskorder.runtime import plain
from taskorder.store import keys
from taskorder.store.database import Transaction
from taskorder.store.schema import field_values, fields, forms, now, sources

QUEUED = "queue:"
"""Begins the digest of a file that went into the queue."""
UNFINISHED = "unfinished:"
"""Begins that of a file whose updates are still being applied, or were cut off. So it can be imported again."""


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


@dataclass(frozen=True)
class Source:
    digest: str
    file_name: str
    records: int
    notes: list[str]
    imported_at: datetime = field(default_factory=now)
    first_id: int | None = None
    """The file's records, or its rows in the queue, have the ids from this one to `last_id`."""
    last_id: int | None = None
    token: str | None = None
    changed: int = 0
    """How many records that were there it updates."""

    @property
    def added_ids(self) -> range:
        return range(self.first_id or 1, (self.last_id or 0) + 1)

    @property
    def is_queued(self) -> bool:
        return self.digest.startswith(QUEUED)

    @property
    def is_finished(self) -> bool:
        return not self.digest.startswith(UNFINISHED)


_ROWS = sa.select(*(forms.c[name] for name in FormRow.__annotations__)).filter_by(hidden=False).order_by(forms.c.id)


def all_rows(transaction: Transaction) -> list[FormRow]:
    return [FormRow(*row) for row in transaction.execute(_ROWS)]


def add_hidden(transaction: Transaction, form: Form, reading: dict[str, Any]) -> int:
    """Store a form that nobody sees, and that does not hold its name, until it is revealed."""
    name = _hidden_name()
    insert = forms.insert().values(name=name, hidden=True, revision=0, settings={}, reading=reading)
    form_id: int = transaction.execute(insert.returning(forms.c.id)).scalar_one()
    save(transaction, form_id, Form(name, ()), replace(form, name=name))
    change(transaction, form_id, indexed=True)
    return form_id


def reveal(transaction: Transaction, form_id: int, name: str) -> None:
    change(transaction, form_id, name=name, hidden=False)


def hide(transaction: Transaction, form_id: int) -> None:
    """Take a form out of sight for good, and free its name and its files. A sweep removes its rows."""
    change(transaction, form_id, name=_hidden_name(), hidden=True)
    transaction.execute(sources.delete().filter_by(form_id=form_id))


def save(transaction: Transaction, form_id: int, old: Form, new: Form) -> None:
    """Store what differs from `old`, which is the form as the database has it."""
    if new == old:
        return
    for changed in new.fields:
        if (before := old.fields[changed.id] if changed.id < len(old.fields) else None) != changed:
            _save_field(transaction, form_id, before, changed)
    settings = {
        name: part for name, part in plain.dump(replace(new, fields=())).items() if name not in ("name", "fields")
    }
    change(transaction, form_id, name=new.name, settings=settings, revision=forms.c.revision + 1)
    if keys.grounds(new) != keys.grounds(old):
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
    return plain.load(Form, settings | {"name": form.name, "fields": loaded})


def layout_of(transaction: Transaction, form_id: int) -> dict[str, Any] | None:
    layout: dict[str, Any] | None = transaction.scalar(sa.select(forms.c.layout).filter_by(id=form_id))
    return layout


def keep_first_layout(transaction: Transaction, form_id: int, layout: dict[str, Any]) -> None:
    transaction.execute(forms.update().filter_by(id=form_id).where(forms.c.layout.is_(None)).values(layout=layout))


def add_source(transaction: Transaction, form_id: int, source: Source) -> None:
    transaction.execute(sources.insert(), asdict(source) | {"form_id": form_id})


def change_source(transaction: Transaction, form_id: int, digest: str, /, **columns: object) -> bool:
    """False if the import has been undone."""
    return transaction.execute(sources.update().filter_by(form_id=form_id, digest=digest).values(columns)).rowcount > 0


def remove_source(transaction: Transaction, form_id: int, digest: str) -> None:
    transaction.execute(sources.delete().filter_by(form_id=form_id, digest=digest))


def matched_spans(transaction: Transaction, form_id: int) -> dict[str, list[list[int]]]:
    """By digest, the first and last ids of each run of records that were there before the file and are in it too."""
    found = transaction.execute(sa.select(sources.c.digest, sources.c.matched).filter_by(form_id=form_id))
    return {digest: matched or [] for digest, matched in found}


def sources_of(transaction: Transaction, form_id: int) -> list[Source]:
    query = sa.select(*(sources.c[name] for name in Source.__annotations__)).filter_by(form_id=form_id)
    return [Source(*row) for row in transaction.execute(query.order_by(sources.c.imported_at))]


def imported_into(transaction: Transaction, digest: str) -> list[int]:
    """The ids of the forms that a file went into."""
    return list(transaction.scalars(sa.select(sources.c.form_id).filter_by(digest=digest).order_by(sources.c.form_id)))


def _hidden_name() -> str:
    return f"/{uuid.uuid4().hex}"  # no real name has a slash


def _save_field(transaction: Transaction, form_id: int, old: Field | None, new: Field) -> None:
    settings = plain.dump(replace(new, values=(), code_list=NO_CODE_LIST))
    columns = {"settings": {name: part for name, part in settings.items() if name not in ("id", "values", "code_list")}}
    if new.code_list != (old.code_list if old else NO_CODE_LIST):
        columns["code_list"] = plain.dump(new.code_list)
    if old is None:
        transaction.execute(fields.insert().values(form_id=form_id, id=new.id, **columns))
    else:
        transaction.execute(fields.update().filter_by(form_id=form_id, id=new.id).values(columns))
    owner = {"form_id": form_id, "field_id": new.id}
    known = old.values if old else ()
    for value_id, (before, label) in enumerate(zip(known, new.values, strict=False)):
        if label != before:
            transaction.execute(field_values.update().filter_by(**owner, id=value_id).values(label=label))
    added = enumerate(new.values[len(known) :], len(known))
    if rows := [owner | {"id": value_id, "label": label} for value_id, label in added]:
        transaction.execute(field_values.insert(), rows)
