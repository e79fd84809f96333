"""Which of a form's finished records were added or changed since some moment."""

from collections.abc import Collection
from typing import Any, NamedTuple

import sqlalchemy as sa

from taskorder.changes.content import Arrival
from taskorder.store import reservations
from taskorder.store.database import Transaction
from taskorder.store.schema import records


class Cursor(NamedTuple):
    """A moment in a form's history. Its records' ids rise as they appear, and so do the numbers of its changes."""

    last_id: int = 0
    last_change: int = 0


_OWN = records.c.form_id == sa.bindparam("form_id")
_LAST_CHANGE = sa.select(sa.func.max(records.c.last_change)).where(_OWN, records.c.last_change.is_not(None))


def _ends(*visible: sa.ColumnElement[bool]) -> sa.Select[*tuple[Any, ...]]:
    """The highest id of each state, which the index can tell at once, and the last change."""
    last_id = sa.select(sa.func.max(records.c.id)).where(_OWN, *visible)
    ends = (last_id.filter_by(deleted=False), last_id.filter_by(deleted=True), _LAST_CHANGE)
    return sa.select(*(end.scalar_subquery() for end in ends))


_USUAL_ENDS = _ends()  # every answer asks this, and building the query takes longer than running it


def latest(transaction: Transaction, form_id: int) -> Cursor:
    visible = reservations.published(transaction, form_id)
    *ids, number = transaction.execute(_ends(*visible) if visible else _USUAL_ENDS, {"form_id": form_id}).one()
    return Cursor(max(last_id or 0 for last_id in ids), number or 0)


def last_change(transaction: Transaction, form_id: int) -> int:
    return transaction.scalar(_LAST_CHANGE, {"form_id": form_id}) or 0


def ids_since(
    transaction: Transaction, form_id: int, cursor: Cursor, arrivals: Collection[Arrival], most: int
) -> list[int]:
    """Return the highest ids of the records that were added with these arrivals, or changed at all, in rising order.

    A change can take a record out of those arrivals, so it counts whatever the record has become.
    """
    query = sa.select(records.c.id).where(records.c.form_id == form_id, *reservations.published(transaction, form_id))
    added = query.where(~records.c.deleted, records.c.id > cursor.last_id, records.c.arrival.in_(arrivals))
    changed = query.where(records.c.last_change > cursor.last_change)
    newest = added.order_by(records.c.id.desc()).limit(most)
    return sorted({*transaction.scalars(newest), *transaction.scalars(changed)})[-most:]


class Page(NamedTuple):
    ids: list[int]
    cursor: Cursor
    has_more: bool


def page(transaction: Transaction, form_id: int, cursor: Cursor, most: int) -> Page:
    """Return the next records that differ from the cursor's moment, and the cursor after them.

    Changes to the records that the cursor has passed come first. The others follow as they are now.
    """
    own = sa.select(records.c.id, records.c.last_change).where(records.c.form_id == form_id)
    changed = own.where(records.c.last_change > cursor.last_change, records.c.id + 0 <= cursor.last_id)
    rows = transaction.execute(changed.order_by(records.c.last_change).limit(most + 1)).all()
    ids = [row.id for row in rows[:most]]
    if len(rows) > most:
        return Page(ids, Cursor(cursor.last_id, rows[most - 1].last_change), True)
    room = most - len(ids)
    has_appeared = (records.c.arrival != Arrival.UNFINISHED) | records.c.last_change.is_not(None)
    added = own.where(records.c.id > cursor.last_id, has_appeared, *reservations.published(transaction, form_id))
    queries = (added.filter_by(deleted=deleted).order_by(records.c.id).limit(room + 1) for deleted in (False, True))
    new_ids = sorted(record_id for query in queries for record_id in transaction.scalars(query))
    after = Cursor(max(new_ids[:room], default=cursor.last_id), last_change(transaction, form_id))
    return Page(ids + new_ids[:room], after, len(new_ids) > room)
