"""The ids of imports that are being stored. Their records stay invisible until one last commit publishes them all.

An import reserves a range of ids, which readers leave out. It also reserves spare ids just below that range, for the
records that people save in the same form meanwhile. So a form's ids rise in the order in which its records appear.
"""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.schema import changesets, now, records, reservations


class OvertakenError(Exception):
    """Something that an import relied on has changed, so it must start again."""


class Reservation(NamedTuple):
    changeset_id: int
    form_id: int
    first_id: int
    last_id: int


_RESERVATIONS = sa.select(*reservations.c[Reservation._fields])
_OF_FORM = (
    sa.select(reservations).where(reservations.c.form_id == sa.bindparam("form_id")).order_by(reservations.c.first_id)
)


def begin(transaction: Transaction, form_id: int, changeset_id: int, rows: int, spare: int) -> Reservation:
    spare_id = _reserve_ids(transaction, spare + rows)
    reservation = Reservation(changeset_id, form_id, spare_id + spare, spare_id + spare + rows - 1)
    transaction.execute(reservations.insert().values(spare_id=spare_id, **reservation._asdict()))
    return reservation


def go_on(transaction: Transaction, reservation: Reservation) -> None:
    """Note that the import is alive, unless it has been abandoned."""
    alive = reservations.update().filter_by(changeset_id=reservation.changeset_id, abandoned=False)
    if not transaction.execute(alive.values(heard_at=now())).rowcount:
        raise OvertakenError


def publish(transaction: Transaction, reservation: Reservation) -> None:
    """Make the records visible. Other imports to the form have not been compared with them, so they start again."""
    go_on(transaction, reservation)
    transaction.execute(reservations.delete().filter_by(changeset_id=reservation.changeset_id))
    if reservation.first_id <= reservation.last_id:
        abandon(transaction, form_id=reservation.form_id)


def abandon(transaction: Transaction, **which: object) -> None:
    transaction.execute(reservations.update().filter_by(**which).values(abandoned=True))


def abandon_silent(transaction: Transaction, since: datetime) -> None:
    transaction.execute(reservations.update().where(reservations.c.heard_at < since).values(abandoned=True))


def exist(transaction: Transaction) -> bool:
    return transaction.execute(_RESERVATIONS.limit(1)).first() is not None


def abandoned(transaction: Transaction) -> list[Reservation]:
    return [Reservation(*row) for row in transaction.execute(_RESERVATIONS.filter_by(abandoned=True))]


def cancel(transaction: Transaction, reservation: Reservation) -> None:
    """Forget an abandoned import whose records have been swept up."""
    transaction.execute(reservations.delete().filter_by(changeset_id=reservation.changeset_id))
    transaction.execute(changesets.delete().filter_by(id=reservation.changeset_id))


def take_record_ids(transaction: Transaction, form_id: int, count: int) -> list[int]:
    """Return the ids for records that appear now. An import that has too few spare ones left is abandoned."""
    if not count:
        return []
    for row in transaction.execute(_OF_FORM, {"form_id": form_id}).all():
        if row.abandoned or row.last_id < row.first_id:
            continue
        if row.spare_id + count <= row.first_id:
            taken = reservations.update().filter_by(changeset_id=row.changeset_id)
            transaction.execute(taken.values(spare_id=row.spare_id + count))
            return list(range(row.spare_id, row.spare_id + count))
        abandon(transaction, changeset_id=row.changeset_id)
    first_id = _reserve_ids(transaction, count)
    return list(range(first_id, first_id + count))


def published(
    transaction: Transaction, form_id: int, record_id: sa.Column[int] = records.c.id
) -> list[sa.ColumnElement[bool]]:
    """Return the tests that a form's records must pass to be seen. Mostly there are none."""
    return [
        # Nothing visible lies above an import that is under way, and a plain bound lets the index skip its rows.
        ~record_id.between(row.first_id, row.last_id) if row.abandoned else record_id < row.first_id
        for row in transaction.execute(_OF_FORM, {"form_id": form_id})
        if row.first_id <= row.last_id
    ]


def _reserve_ids(transaction: Transaction, count: int) -> int:
    """Move the counter of records past so many ids, and return the first."""
    if transaction.dialect.name == "postgresql":
        counter = sa.func.pg_get_serial_sequence(records.name, "id")
        first_id: int = transaction.execute(sa.select(sa.func.nextval(counter))).scalar_one()
        transaction.execute(sa.select(sa.func.setval(counter, first_id + count, False)))
        return first_id
    taken = (
        transaction.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = 'records' RETURNING seq").scalar() or 0
    )
    transaction.exec_driver_sql("INSERT INTO sqlite_sequence VALUES ('records', ?)", (taken + count,))
    return int(taken) + 1
