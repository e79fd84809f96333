"""Finding records by their documents, and by what they have in common with another."""

import operator
from collections.abc import Collection, Sequence
from functools import reduce

import sqlalchemy as sa

from taskorder.changes.content import Arrival
from taskorder.store import reservations, searching
from taskorder.store.database import Transaction
from taskorder.store.schema import documents, records

_LATEST_COMPARED = 20_000


def marks_in_use(transaction: Transaction, form_id: int) -> set[str]:
    """Return the marks of the documents that a form's records have, queued ones included."""
    query = sa.select(*searching.DOCUMENT_SLOTS).where(*_standing(transaction, form_id))
    return {mark for row in transaction.execute(query) for mark in row}


def of_documents(transaction: Transaction, form_id: int, digests: Collection[str], most: int) -> list[int]:
    """Return the ids of the newest records that have any of these documents, queued ones included."""
    has_one = searching.has_document_among(list(map(searching.document_mark, digests)))
    query = sa.select(records.c.id).where(*_standing(transaction, form_id), has_one)
    return list(transaction.scalars(query.order_by(records.c.id.desc()).limit(most))) if digests else []


def unreadable(transaction: Transaction, most: int) -> list[str]:
    """Return the digests of documents that could not be read."""
    return list(transaction.scalars(sa.select(documents.c.digest).where(documents.c.problem.is_not(None)).limit(most)))


def documents_like(transaction: Transaction, sketch: Sequence[str], most: int) -> list[str]:
    """Return the digests of the documents that share most of a sketch, and at least half of it."""
    if not sketch:
        return []
    shared = _count_of(transaction, documents.c.sketch, sketch)
    query = sa.select(documents.c.digest).where(shared >= len(sketch) / 2)
    return list(transaction.scalars(query.order_by(shared.desc()).limit(most)))


def with_most_of(transaction: Transaction, form_id: int, words: Sequence[str], most: int) -> list[int]:
    """Return the ids of those of the latest finished records that have most of some words, and at least half."""
    if not words:
        return []
    latest = sa.select(records.c.id).where(*_standing(transaction, form_id), records.c.arrival != Arrival.UNFINISHED)
    shared = _count_of(transaction, records.c.search, list(map(searching.folded, words)))
    among = records.c.id.in_(latest.order_by(records.c.id.desc()).limit(_LATEST_COMPARED).correlate(None))
    query = sa.select(records.c.id).where(among, shared >= len(words) / 2)
    return list(transaction.scalars(query.order_by(shared.desc(), records.c.id.desc()).limit(most)))


def _count_of(transaction: Transaction, column: sa.Column[str], parts: Sequence[str]) -> sa.ColumnElement[int]:
    found = (sa.case((searching.contains(transaction, column, part), 1), else_=0) for part in parts)
    count: sa.ColumnElement[int] = reduce(operator.add, found)
    return count


def _standing(transaction: Transaction, form_id: int) -> list[sa.ColumnElement[bool]]:
    return [
        records.c.form_id == form_id,
        records.c.deleted == sa.false(),
        *reservations.published(transaction, form_id),
    ]
