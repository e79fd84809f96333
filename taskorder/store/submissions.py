"""The API's idempotency keys."""

from typing import NamedTuple

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.schema import submissions


class Submission(NamedTuple):
    digest: str
    """Of what was sent."""
    reply: int


def get(transaction: Transaction, form_id: int, key: str) -> Submission | None:
    row = transaction.execute(sa.select(submissions).filter_by(form_id=form_id, key=key)).first()
    return Submission(row.digest, row.reply) if row else None


def add(transaction: Transaction, form_id: int, key: str, submission: Submission) -> None:
    transaction.execute(submissions.insert().values(form_id=form_id, key=key, **submission._asdict()))
