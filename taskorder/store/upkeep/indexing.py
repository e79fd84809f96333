"""Working out anew what a form's stored rows are found by. That is due after an upgrade, or a change of its id."""

import sqlalchemy as sa

from taskorder.forms.form import Form
from taskorder.store import keys
from taskorder.store import queue as stored_queue
from taskorder.store.database import Transaction
from taskorder.store.schema import queue, records

_PIECE_ROWS = 1_000


def index_records(transaction: Transaction, form_id: int, form: Form, after_id: int) -> int | None:
    """Index one piece. Gives its last id, or None when there was nothing left."""
    query = sa.select(records.c.id, records.c.cells).where(records.c.form_id + 0 == form_id, records.c.id > after_id)
    rows = transaction.execute(query.order_by(records.c.id).limit(_PIECE_ROWS)).all()
    if not rows:
        return None
    update = records.update().where(records.c.id == sa.bindparam("row_id")).values(last_change=records.c.last_change)
    transaction.execute(update, [{"row_id": row.id, "key": keys.key_of(form_id, form, row.cells)} for row in rows])
    return int(rows[-1].id)


def index_queue(transaction: Transaction, form_id: int, form: Form, after_id: int) -> int | None:
    query = sa.select(queue.c.id, queue.c.given).where(queue.c.form_id + 0 == form_id, queue.c.id > after_id)
    rows = transaction.execute(query.order_by(queue.c.id).limit(_PIECE_ROWS)).all()
    if not rows:
        return None
    indexed = [{"row_id": row.id} | stored_queue.found_by(form_id, form, row.given) for row in rows]
    transaction.execute(queue.update().where(queue.c.id == sa.bindparam("row_id")), indexed)
    return int(rows[-1].id)
