"""Working out anew what a form's records are found by. That is due after an upgrade, or a change of a field's kind."""

import sqlalchemy as sa

from taskorder.changes.content import Arrival
from taskorder.forms.form import Form
from taskorder.store import keys
from taskorder.store.database import Transaction
from taskorder.store.encoding import as_answer
from taskorder.store.schema import records
from taskorder.store.searching import Indexer

_PIECE_ROWS = 1_000


def index_records(transaction: Transaction, form_id: int, form: Form, after_id: int) -> int | None:
    """Index one piece. Return its last id, or None when there was nothing left."""
    query = sa.select(*records.c["id", "answers", "arrival"]).where(records.c.form_id + 0 == form_id)
    query = query.where(records.c.id > after_id, records.c.arrival != Arrival.ERASED)
    rows = transaction.execute(query.order_by(records.c.id).limit(_PIECE_ROWS)).all()
    if not rows:
        return None
    indexer = Indexer(form)
    indexed = []
    for record_id, stored, arrival in rows:
        answers = list(map(as_answer, stored))
        key = keys.key_of(form_id, form, answers, is_finished=arrival != Arrival.UNFINISHED)
        indexed.append({"row_id": record_id, "key": key, "search": indexer.search(answers)})
    transaction.execute(records.update().where(records.c.id == sa.bindparam("row_id")), indexed)
    return int(rows[-1].id)
