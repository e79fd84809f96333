"""Partly filled records that wait for a person."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from taskorder.store import imports
from taskorder.store.database import Transaction
from taskorder.store.drafts import Chosen
from taskorder.store.schema import now, queue


class Standing(StrEnum):
    WAITING = "waiting"
    CLAIMED = "in work"
    PARKED = "parked"
    DONE = "done"


@dataclass(frozen=True)
class Item:
    id: int
    form_id: int
    done: bool
    draft_id: str | None
    holder: str | None
    claimed_until: datetime | None
    note: str | None
    given: list[Chosen]


def imported_rows(reservation: imports.Reservation, rows: Iterable[Sequence[Chosen]]) -> Iterator[dict[str, Any]]:
    """An import's partly filled records as rows of the table."""
    for item_id, given in enumerate(rows, reservation.first_id):
        yield {"id": item_id, "form_id": reservation.form_id, "given": given}


def get(transaction: Transaction, item_id: int) -> Item | None:
    row = transaction.execute(sa.select(queue).filter_by(id=item_id)).first()
    return Item(**row._asdict()) if row else None


def oldest(transaction: Transaction, form_id: int, standing: Standing, most: int) -> list[Item]:
    query = sa.select(queue).where(_among(transaction, form_id, standing)).order_by(queue.c.id).limit(most)
    return [Item(**row._asdict()) for row in transaction.execute(query)]


def count(transaction: Transaction, form_id: int, standing: Standing) -> int:
    return transaction.scalar(sa.select(sa.func.count()).where(_among(transaction, form_id, standing))) or 0


def change(transaction: Transaction, item_id: int, held_by: str | None, **columns: object) -> bool:
    """False, with nothing changed, unless the item is open and its latest claim is the draft `held_by`."""
    update = queue.update().filter_by(id=item_id, done=False, draft_id=held_by)
    return transaction.execute(update.values(columns)).rowcount > 0


def _among(transaction: Transaction, form_id: int, standing: Standing) -> sa.ColumnElement[bool]:
    published = imports.published(transaction, form_id, queue)
    among = sa.and_(queue.c.form_id == form_id, queue.c.done == (standing is Standing.DONE), *published)
    if standing is Standing.DONE:
        return among
    if standing is Standing.PARKED:
        return among & queue.c.note.is_not(None)
    is_free = queue.c.claimed_until.is_(None) | (queue.c.claimed_until < now())
    return among & queue.c.note.is_(None) & (is_free if standing is Standing.WAITING else ~is_free)
