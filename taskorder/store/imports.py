"""Imports that are being stored. Their rows stay invisible until one last commit publishes them all.

An import reserves a range of ids, which readers leave out. It also reserves spare ids just below that range, for the
records that people save in the same form meanwhile. So a form's ids rise in the order in which its records appear.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.schema import imports, now, queue, records


class OvertakenError(Exception):
    """Something that an import relied on has changed, so it must start again."""


@dataclass(frozen=True)
class Reservation:
    id: int
    form_id: int
    queued: bool
    first_id: int
    last_id: int

    @property
    def table(self) -> sa.Table:
        return queue if self.queued else records


_RESERVATIONS = sa.select(*(imports.c[name] for name in Reservation.__annotations__))
_OF_FORM = (
    sa.select(imports)
    .where(imports.c.form_id == sa.bindparam("form_id"), imports.c.queued == sa.bindparam("queued"))
    .order_by(imports.c.id)
)


def begin(transaction: Transaction, form_id: int, rows: int, spare: int, *, queued: bool) -> Reservation:
    spare_id = _reserve_ids(transaction, queue if queued else records, spare + rows)
    first_id = spare_id + spare
    last_id = first_id + rows - 1
    insert = imports.insert().values(
        form_id=form_id, queued=queued, spare_id=spare_id, first_id=first_id, last_id=last_id
    )
    import_id = transaction.execute(insert.returning(imports.c.id)).scalar_one()
    return Reservation(import_id, form_id, queued, first_id, last_id)


def go_on(transaction: Transaction, reservation: Reservation) -> None:
    """Note that the import is alive, unless it has been abandoned."""
    alive = imports.update().filter_by(id=reservation.id, abandoned=False)
    if not transaction.execute(alive.values(heard_at=now())).rowcount:
        raise OvertakenError


def put(transaction: Transaction, reservation: Reservation, rows: Sequence[dict[str, Any]]) -> None:
    """Store rows that have ids of the reserved range, in place of any that have the same ids."""
    go_on(transaction, reservation)
    table = reservation.table
    transaction.execute(table.delete().where(table.c.id.in_([row["id"] for row in rows])))
    transaction.execute(table.insert(), rows)


def publish(transaction: Transaction, reservation: Reservation) -> None:
    """Make the rows visible. Other imports to the same place have not been compared with them, so they start again."""
    go_on(transaction, reservation)
    forget(transaction, reservation)
    abandon(transaction, form_id=reservation.form_id, queued=reservation.queued)


def abandon(transaction: Transaction, **which: object) -> None:
    transaction.execute(imports.update().filter_by(**which).values(abandoned=True))


def abandon_silent(transaction: Transaction, since: datetime) -> None:
    transaction.execute(imports.update().where(imports.c.heard_at < since).values(abandoned=True))


def exist(transaction: Transaction) -> bool:
    return transaction.execute(_RESERVATIONS.limit(1)).first() is not None


def abandoned(transaction: Transaction) -> list[Reservation]:
    return [Reservation(*row) for row in transaction.execute(_RESERVATIONS.filter_by(abandoned=True))]


def forget(transaction: Transaction, reservation: Reservation) -> None:
    transaction.execute(imports.delete().filter_by(id=reservation.id))


def _take_spare_id(transaction: Transaction, form_id: int) -> int | None:
    """The id for a record that is saved now, if an import is under way. One that has none left is abandoned."""
    for row in transaction.execute(_OF_FORM, {"form_id": form_id, "queued": False}).all():
        if not row.abandoned and row.spare_id < row.first_id:
            transaction.execute(imports.update().filter_by(id=row.id).values(spare_id=row.spare_id + 1))
            return int(row.spare_id)
        if not row.abandoned:
            abandon(transaction, id=row.id)
    return None


def take_record_ids(transaction: Transaction, form_id: int, count: int) -> list[int]:
    """The ids for several records that are saved now."""
    ids: list[int] = []
    while len(ids) < count and (spare_id := _take_spare_id(transaction, form_id)):
        ids.append(spare_id)
    if lacking := count - len(ids):
        first_id = _reserve_ids(transaction, records, lacking)
        ids += range(first_id, first_id + lacking)
    return ids


def published(transaction: Transaction, form_id: int, table: sa.Table) -> list[sa.ColumnElement[bool]]:
    """The tests that a form's records, or its queued ones, must pass to be seen. Mostly there are none."""
    return [
        # Nothing visible lies above an import that is under way, and a plain bound lets the index skip its rows.
        ~table.c.id.between(row.first_id, row.last_id) if row.abandoned else table.c.id < row.first_id
        for row in transaction.execute(_OF_FORM, {"form_id": form_id, "queued": table is queue})
    ]


def _reserve_ids(transaction: Transaction, table: sa.Table, count: int) -> int:
    """Move the table's counter past so many ids. Gives the first."""
    if transaction.dialect.name == "postgresql":
        counter = sa.func.pg_get_serial_sequence(table.name, "id")
        first_id: int = transaction.execute(sa.select(sa.func.nextval(counter))).scalar_one()
        transaction.execute(sa.select(sa.func.setval(counter, first_id + count, False)))
        return first_id
    counters = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))
    taken = transaction.scalar(counters.delete().filter_by(name=table.name).returning(counters.c.seq)) or 0
    transaction.execute(counters.insert().values(name=table.name, seq=taken + count))
    return int(taken) + 1
