"""The sentence encoder's vectors for a form's texts, so that no retraining computes one again."""

from collections.abc import Mapping

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.schema import vectors


def of_form(transaction: Transaction, form_id: int) -> dict[int, bytes]:
    query = sa.select(vectors.c.key, vectors.c.content).filter_by(form_id=form_id)
    return {row.key: row.content for row in transaction.execute(query)}


def put(transaction: Transaction, form_id: int, by_key: Mapping[int, bytes]) -> None:
    transaction.execute(vectors.delete().where(vectors.c.form_id == form_id, vectors.c.key.in_(by_key)))
    rows = [{"form_id": form_id, "key": key, "content": content} for key, content in by_key.items()]
    transaction.execute(vectors.insert(), rows)
