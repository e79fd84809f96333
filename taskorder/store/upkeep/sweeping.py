"""Removing what nobody can see any more: deleted forms, abandoned imports, unused documents. It goes piece by piece."""

from datetime import timedelta

import sqlalchemy as sa

from taskorder.store import reservations, schema
from taskorder.store.database import Database, Transaction
from taskorder.store.documents import claims

GIVE_UP_AFTER = timedelta(minutes=1)
"""An import that has been silent for so long counts as killed. If it is not, it starts again."""
PIECE_ROWS = 500

_HIDDEN_FORMS = sa.select(schema.forms.c.id).filter_by(hidden=True)
_UNWANTED_FORMS = _HIDDEN_FORMS.where(schema.forms.c.id.not_in(sa.select(schema.reservations.c.form_id)))


def sweep(database: Database) -> None:
    _sweep_forms_and_imports(database)
    claims.sweep(database)


def _sweep_forms_and_imports(database: Database) -> None:
    with database.reading() as transaction:
        if not reservations.exist(transaction) and not transaction.execute(_HIDDEN_FORMS).first():
            return
    with database.writing() as transaction:
        reservations.abandon_silent(transaction, schema.now() - GIVE_UP_AFTER)
        abandoned = reservations.abandoned(transaction)
    for reservation in abandoned:
        _delete_in_pieces(database, schema.records, _rows_of(reservation))
        with database.writing() as transaction:
            reservations.cancel(transaction, reservation)
    with database.reading() as transaction:
        form_ids = transaction.scalars(_UNWANTED_FORMS).all()
    for form_id in form_ids:
        with database.writing_piece() as transaction:
            claims.give_up(transaction, schema.records.c.form_id == form_id, schema.drafts.c.form_id == form_id)
        for table in reversed(schema.metadata.sorted_tables):
            if "form_id" in table.c:
                _delete_in_pieces(database, table, table.c.form_id == form_id)
        _delete_in_pieces(database, schema.forms, schema.forms.c.id == form_id)


def sweep_copy(transaction: Transaction) -> None:
    """Sweep a copy of a database at one go. No import can go on there, and nobody is waiting for its lock."""
    reservations.abandon(transaction)
    for reservation in reservations.abandoned(transaction):
        transaction.execute(schema.records.delete().where(_rows_of(reservation)))
        reservations.cancel(transaction, reservation)
    transaction.execute(schema.forms.delete().filter_by(hidden=True))


def _rows_of(reservation: reservations.Reservation) -> sa.ColumnElement[bool]:
    return schema.records.c.id.between(reservation.first_id, reservation.last_id)


def _delete_in_pieces(database: Database, table: sa.Table, which: sa.ColumnElement[bool]) -> None:
    most = 1 if table is schema.models else PIECE_ROWS  # a model takes its large files with it
    piece = sa.select(*table.primary_key).where(which).limit(most).correlate(None)
    deleted = most
    while deleted == most:
        with database.writing_piece() as transaction:
            deleted = transaction.execute(table.delete().where(sa.tuple_(*table.primary_key).in_(piece))).rowcount
