"""Which of a form's records were added or changed since some moment."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from taskorder.store import imports
from taskorder.store.database import Transaction
from taskorder.store.schema import records
from taskorder.store.searching import Origin


class Cursor(NamedTuple):
    """A moment in a form's history. Its records' ids rise as they appear, and so do the numbers of its changes."""

    last_id: int = 0
    last_change: int = 0


def latest(transaction: Transaction, form_id: int) -> Cursor:
    own = records.c.form_id == form_id
    visible = imports.published(transaction, form_id, records)
    # One look-up for each state lets the index answer.
    ends = [
        sa.select(sa.func.max(records.c.id)).where(own, records.c.deleted == each, *visible) for each in (False, True)
    ]
    ends.append(sa.select(sa.func.max(records.c.last_change)).where(own, records.c.last_change.is_not(None)))
    *ids, last_change = transaction.execute(sa.select(*(each.scalar_subquery() for each in ends))).one()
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
