"""Partly filled records that wait for a person."""

from collections.abc import Collection, Iterable, Iterator, Sequence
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
    coded: dict[int, list[int]]
    """By field id, the value ids of the sure answers that a run filled in."""
    spot_checks: dict[int, float]
    """The fields that were sure but are left for a person, each with the number of answers that it stands for."""
    reviewed: dict[int, list[int] | None]
    """What a person confirmed in bulk. None is a proposal that they turned down."""
    coding_id: int | None
    record_id: int | None
    record_version: int | None

    @property
    def settled(self) -> dict[int, Chosen]:
        """By field id, the answers that came with it or that a person has confirmed in bulk."""
        confirmed: dict[int, Chosen] = {field_id: [*ids] for field_id, ids in self.reviewed.items() if ids is not None}
        return confirmed | {field_id: chosen for field_id, chosen in enumerate(self.given) if chosen is not None}

    @property
    def unseen(self) -> dict[int, Chosen]:
        """The coded answers that no one has reviewed."""
        return {field_id: [*ids] for field_id, ids in self.coded.items() if field_id not in self.reviewed}


_BY_FIELD = ("coded", "spot_checks", "reviewed")
_OUTCOME = (*_BY_FIELD, "coding_id", "record_id", "record_version")


def imported_rows(reservation: imports.Reservation, rows: Iterable[Sequence[Chosen]]) -> Iterator[dict[str, Any]]:
    """An import's partly filled records as rows of the table."""
    for item_id, given in enumerate(rows, reservation.first_id):
        yield {"id": item_id, "form_id": reservation.form_id, "given": given}


def get(transaction: Transaction, item_id: int) -> Item | None:
    row = transaction.execute(sa.select(queue).filter_by(id=item_id)).first()
    return _item(row) if row else None


def oldest(transaction: Transaction, form_id: int, standing: Standing, most: int) -> list[Item]:
    query = sa.select(queue).where(_among(transaction, form_id, standing)).order_by(queue.c.id).limit(most)
    return [_item(row) for row in transaction.execute(query)]


def with_ids(transaction: Transaction, item_ids: Collection[int]) -> dict[int, Item]:
    return {row.id: _item(row) for row in transaction.execute(sa.select(queue).where(queue.c.id.in_(item_ids)))}


def untouched_ids(transaction: Transaction, form_id: int) -> list[int]:
    """Of the waiting records that nobody has ever claimed, oldest first."""
    query = sa.select(queue.c.id).where(_among(transaction, form_id, Standing.WAITING), queue.c.draft_id.is_(None))
    return list(transaction.scalars(query.order_by(queue.c.id)))


def ids_coded_in(transaction: Transaction, form_id: int, coding_id: int) -> list[int]:
    return list(transaction.scalars(sa.select(queue.c.id).filter_by(form_id=form_id, coding_id=coding_id)))


def store_outcomes(transaction: Transaction, items: Sequence[Item]) -> None:
    """Store what coding or reviewing made of each."""
    rows = [
        {"item_id": item.id, "done": item.done} | {name: getattr(item, name) or None for name in _OUTCOME}
        for item in items
    ]
    if rows:
        transaction.execute(queue.update().where(queue.c.id == sa.bindparam("item_id")), rows)


def exists(transaction: Transaction, form_id: int) -> bool:
    """Whether anything was ever queued in the form."""
    query = sa.select(queue.c.id).where(queue.c.form_id == form_id, *imports.published(transaction, form_id, queue))
    return transaction.scalar(query.limit(1)) is not None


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


def _item(row: sa.Row[Any]) -> Item:
    columns = row._asdict()
    for name in _BY_FIELD:
        columns[name] = {int(field_id): each for field_id, each in (columns[name] or {}).items()}
    return Item(**columns)
