"""Which of a form's records were added or changed since some moment."""

from collections.abc import Collection
from typing import Any, NamedTuple

import sqlalchemy as sa

from taskorder.store import imports
from taskorder.store.database import Transaction
from taskorder.store.schema import records
from taskorder.store.searching import Origin


class Cursor(NamedTuple):
    """A moment in a form's history. Its records' ids rise as they appear, and so do the numbers of its changes."""

    last_id: int = 0
    last_change: int = 0


def _ends(*visible: sa.ColumnElement[bool]) -> sa.Select[*tuple[Any, ...]]:
    """The highest id of each state, which the index can tell at once, and the last change."""
    own = records.c.form_id == sa.bindparam("form_id")
    last_id = sa.select(sa.func.max(records.c.id)).where(own, *visible)
    last_change = sa.select(sa.func.max(records.c.last_change)).where(own, records.c.last_change.is_not(None))
    ends = (last_id.filter_by(deleted=False), last_id.filter_by(deleted=True), last_change)
    return sa.select(*(each.scalar_subquery() for each in ends))


_USUAL_ENDS = _ends()  # every answer asks this, and building the query takes longer than running it


def latest(transaction: Transaction, form_id: int) -> Cursor:
    visible = imports.published(transaction, form_id, records)
    *ids, last_change = transaction.execute(_ends(*visible) if visible else _USUAL_ENDS, {"form_id": form_id}).one()
    return Cursor(max(each or 0 for each in ids), last_change or 0)


def ids_since(
    transaction: Transaction, form_id: int, cursor: Cursor, origins: Collection[Origin], most: int
) -> list[int]:
    """The highest ids of the records that were added, corrected or deleted since, in rising order."""
    visible = imports.published(transaction, form_id, records)
    query = sa.select(records.c.id).where(records.c.form_id == form_id, records.c.origin.in_(origins), *visible)
    added = query.where(~records.c.deleted, records.c.id > cursor.last_id).order_by(records.c.id.desc()).limit(most)
    changed = query.where(records.c.last_change > cursor.last_change)
    return sorted({*transaction.scalars(added), *transaction.scalars(changed)})[-most:]


def page(transaction: Transaction, form_id: int, cursor: Cursor, most: int) -> tuple[list[int], Cursor, bool]:
    """The ids of the next records that differ from the cursor's moment, the cursor after them, and if there are more.

    Changes to the records that the cursor has passed come first. The others follow as they are now.
    """
    end = latest(transaction, form_id)
    own = sa.select(records.c.id, records.c.last_change).where(records.c.form_id == form_id)
    changed = own.where(records.c.last_change > cursor.last_change, records.c.id + 0 <= cursor.last_id)
    rows = transaction.execute(changed.order_by(records.c.last_change).limit(most + 1)).all()
    ids = [row.id for row in rows[:most]]
    if len(rows) > most:
        return ids, Cursor(cursor.last_id, rows[most - 1].last_change), True
    room = most - len(ids)
    added = own.where(records.c.id > cursor.last_id, *imports.published(transaction, form_id, records))
    queries = (added.filter_by(deleted=each).order_by(records.c.id).limit(room + 1) for each in (False, True))
    new_ids = sorted(record_id for query in queries for record_id in transaction.scalars(query))
    last_id = max(new_ids[:room], default=cursor.last_id)
    return ids + new_ids[:room], Cursor(last_id, end.last_change), len(new_ids) > room
