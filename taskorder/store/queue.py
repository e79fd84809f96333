"""Partly filled records that wait for a person."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa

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


def add_all(transaction: Transaction, form_id: int, rows: Iterable[Sequence[Chosen]]) -> None:
    if items := [{"form_id": form_id, "given": given} for given in rows]:
        transaction.execute(queue.insert(), items)


def get(transaction: Transaction, item_id: int) -> Item | None:
    row = transaction.execute(sa.select(queue).filter_by(id=item_id)).first()
    return Item(**row._asdict()) if row else None


def oldest(transaction: Transaction, form_id: int, standing: Standing, most: int) -> list[Item]:
    query = sa.select(queue).where(_among(form_id, standing)).order_by(queue.c.id).limit(most)
    return [Item(**row._asdict()) for row in transaction.execute(query)]


def count(transaction: Transaction, form_id: int, standing: Standing) -> int:
    return transaction.scalar(sa.select(sa.func.count()).where(_among(form_id, standing))) or 0


def change(transaction: Transaction, item_id: int, held_by: str | None, **columns: object) -> bool:
    """False, with nothing changed, unless the item is open and its latest claim is the draft `held_by`."""
    update = queue.update().filter_by(id=item_id, done=False, draft_id=held_by)
    return transaction.execute(update.values(columns)).rowcount > 0


def _among(form_id: int, standing: Standing) -> sa.ColumnElement[bool]:
    among = (queue.c.form_id == form_id) & (queue.c.done == (standing is Standing.DONE))
    if standing is Standing.DONE:
        return among
    if standing is Standing.PARKED:
        return among & queue.c.note.is_not(None)
    is_free = queue.c.claimed_until.is_(None) | (queue.c.claimed_until < now())
    return among & queue.c.note.is_(None) & (is_free if standing is Standing.WAITING else ~is_free)
