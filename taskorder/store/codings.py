"""The runs of "Code the queue"."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.schema import codings


@dataclass(frozen=True)
class CodingRun:
    id: int
    form_id: int
    author: str | None
    precision: float
    started_at: datetime
    records: int
    """How many queued records got an answer."""
    answers: int
    saved: int
    """How many of those records were saved with no one looking."""
    undone: bool


def begin(transaction: Transaction, form_id: int, author: str | None, precision: float) -> int:
    insert = codings.insert().values(form_id=form_id, author=author, precision=precision)
    return int(transaction.execute(insert.returning(codings.c.id)).scalar_one())


def count_in(transaction: Transaction, coding_id: int, **counts: int) -> None:
    added = {name: codings.c[name] + count for name, count in counts.items()}
    transaction.execute(codings.update().filter_by(id=coding_id).values(added))


def mark_undone(transaction: Transaction, coding_id: int) -> None:
    transaction.execute(codings.update().filter_by(id=coding_id).values(undone=True))


def latest(transaction: Transaction, form_id: int, most: int) -> list[CodingRun]:
    """Of those that coded anything, newest first."""
    query = sa.select(codings).where(codings.c.form_id == form_id, codings.c.answers > 0)
    return [CodingRun(**row._asdict()) for row in transaction.execute(query.order_by(codings.c.id.desc()).limit(most))]
