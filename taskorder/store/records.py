"""Records, and their earlier versions."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import islice
from typing import Any

import sqlalchemy as sa

from taskorder.errors import ConflictError
from taskorder.records import Cell
from taskorder.store.database import Transaction
from taskorder.store.schema import drafts, earlier_versions, now, records


class Origin(StrEnum):
    IMPORTED = "imported"
    ENTERED = "entered"
    EXAMPLE = "example"
    """Imported with a demo form, and kept from training for "Try an example"."""


@dataclass(frozen=True)
class RecordRow:
    id: int
    origin: Origin
    version: int
    saved_at: datetime
    cells: tuple[Cell, ...]


def add_all(transaction: Transaction, form_id: int, rows: Iterable[tuple[Origin, Sequence[Cell]]]) -> None:
    shared = {"form_id": form_id, "saved_at": now()}
    remaining = (shared | {"origin": origin, "cells": cells} for origin, cells in rows)
    while batch := list(islice(remaining, 10_000)):
        transaction.execute(records.insert(), batch)


def add_entered(transaction: Transaction, form_id: int, cells: Sequence[Cell]) -> int:
    insert = records.insert().values(form_id=form_id, origin=Origin.ENTERED, cells=cells).returning(records.c.id)
    return int(transaction.execute(insert).scalar_one())


def replace(transaction: Transaction, record_id: int, version: int, cells: Sequence[Cell]) -> int:
    """Store new cells in place of `version`, which is kept. Returns the version that now stands."""
    current = get(transaction, record_id)
    if current.version != version:
        raise ConflictError("This record was changed by someone else meanwhile. Your answers are kept in this draft.")
    if current.cells == tuple(cells):
        return version
    earlier = {"record_id": record_id, "version": version, "cells": current.cells, "saved_at": current.saved_at}
    transaction.execute(earlier_versions.insert(), earlier)
    transaction.execute(
        records.update().filter_by(id=record_id).values(cells=cells, version=version + 1, saved_at=now())
    )
    return version + 1


def get(transaction: Transaction, record_id: int) -> RecordRow:
    return _row(transaction.execute(sa.select(records).filter_by(id=record_id)).one())


def count(transaction: Transaction, form_id: int, origins: Collection[Origin]) -> int:
    return transaction.scalar(sa.select(sa.func.count()).where(_among(form_id, origins))) or 0


def all_cells(transaction: Transaction, form_id: int, origins: Collection[Origin]) -> list[tuple[Cell, ...]]:
    """Oldest first."""
    query = sa.select(records.c.cells).where(_among(form_id, origins)).order_by(records.c.id)
    return [_cells(cells) for cells in transaction.scalars(query)]


def newest(
    transaction: Transaction, form_id: int, origins: Collection[Origin], skip: int, most: int
) -> list[RecordRow]:
    query = sa.select(records).where(_among(form_id, origins)).order_by(records.c.id.desc())
    return [_row(row) for row in transaction.execute(query.offset(skip).limit(most))]


def next_example(transaction: Transaction, form_id: int) -> RecordRow | None:
    """A random example that no draft has used. A used one may have been saved, and then learned from."""
    used = sa.select(drafts.c.example_id).where(drafts.c.form_id == form_id, drafts.c.example_id.is_not(None))
    query = sa.select(records).where(_among(form_id, [Origin.EXAMPLE]), records.c.id.not_in(used))
    row = transaction.execute(query.order_by(sa.func.random()).limit(1)).first()
    return _row(row) if row else None


def _among(form_id: int, origins: Collection[Origin]) -> sa.ColumnElement[bool]:
    return (records.c.form_id == form_id) & records.c.origin.in_(origins)


def _row(row: Any) -> RecordRow:
    return RecordRow(row.id, Origin(row.origin), row.version, row.saved_at, _cells(row.cells))


def _cells(stored: list[Any]) -> tuple[Cell, ...]:
    return tuple(tuple(cell) if isinstance(cell, list) else cell for cell in stored)
