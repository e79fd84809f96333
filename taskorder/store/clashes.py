"""Imported answers that were held back, because the record has another answer that was given here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from taskorder.forms.records import Cell
from taskorder.store.database import Transaction
from taskorder.store.schema import clashes, records


@dataclass(frozen=True)
class Clash:
    record_id: int
    field_id: int
    theirs: Cell
    made_by: str
    """As in a record's versions."""
    settled: bool = False
    """The lead kept the answer that was given here. The same imported one is not listed again."""


_ROWS = sa.select(*(clashes.c[name] for name in Clash.__annotations__))


def record_ids(transaction: Transaction, form_id: int) -> set[int]:
    return set(transaction.scalars(sa.select(clashes.c.record_id).filter_by(form_id=form_id)))


def of_records(transaction: Transaction, form_id: int, ids: Collection[int]) -> list[Clash]:
    return _read(transaction, _ROWS.filter_by(form_id=form_id).where(clashes.c.record_id.in_(ids)))


def unsettled(transaction: Transaction, form_id: int, most: int) -> list[Clash]:
    """Those of deleted records are left out."""
    query = _ROWS.filter_by(form_id=form_id, settled=False).join(records, records.c.id == clashes.c.record_id)
    return _read(transaction, query.where(~records.c.deleted).order_by(*clashes.primary_key).limit(most))


def replace_all(transaction: Transaction, form_id: int, old: Sequence[Clash], new: Sequence[Clash]) -> None:
    if old:
        which = (clashes.c[name] == sa.bindparam(f"old_{name}") for name in ("record_id", "field_id"))
        places = [{"old_record_id": each.record_id, "old_field_id": each.field_id} for each in old]
        transaction.execute(clashes.delete().filter_by(form_id=form_id).where(*which), places)
    if new:
        transaction.execute(clashes.insert(), [vars(each) | {"form_id": form_id} for each in new])


def forget_those_of(transaction: Transaction, form_id: int, made_by: str) -> None:
    transaction.execute(clashes.delete().filter_by(form_id=form_id, made_by=made_by))


def _read(transaction: Transaction, query: sa.Select[*tuple[Any, ...]]) -> list[Clash]:
    return [
        Clash(record_id, field_id, tuple(theirs) if isinstance(theirs, list) else theirs, made_by, settled)
        for record_id, field_id, theirs, made_by, settled in transaction.execute(query)
    ]
