"""Which documents are still needed. One file may serve several records and forms, so none of them owns it."""

import re
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from taskorder.forms.kinds.document import DIGEST
from taskorder.store import schema
from taskorder.store.database import Database, Transaction
from taskorder.store.schema import documents

GRACE = timedelta(days=1)
"""How long an upload waits for a record or a draft to name it."""
_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
_REFERENCE = re.compile(f'"({DIGEST})/')
_OF_RECORDS = (schema.records.c.answers, schema.earlier_versions.c.answers, schema.changes.c.content)


def give_up(transaction: Transaction, records: sa.ColumnElement[bool], drafts: sa.ColumnElement[bool]) -> None:
    """Mark the documents of records and drafts that are about to go, so that the next sweep drops the unneeded."""
    if not transaction.execute(sa.select(documents.c.digest).limit(1)).first():
        return
    queries = [sa.select(_as_text(schema.records.c.answers)).where(records)]
    queries += [sa.select(_as_text(column)).join(schema.records).where(records) for column in _OF_RECORDS[1:]]
    queries.append(sa.select(_as_text(schema.answers.c.chosen)).join(schema.drafts).where(drafts))
    if digests := [{"given_up": digest} for digest in _named_by(transaction, *queries)]:
        marked = documents.update().where(documents.c.digest == sa.bindparam("given_up"))
        transaction.execute(marked.values(unclaimed_since=_LONG_AGO), digests)


def sweep(database: Database) -> None:
    """Drop the documents that nothing names: uploads that were never used, and those that were given up."""
    is_due = documents.c.unclaimed_since < schema.now() - GRACE
    with database.reading() as transaction:
        if not (due := list(transaction.scalars(sa.select(documents.c.digest).where(is_due)))):
            return
        in_records = _named_by(transaction, *(sa.select(_as_text(column)) for column in _OF_RECORDS))
        in_drafts = _named_by(transaction, sa.select(_as_text(schema.answers.c.chosen)))
    for digest in due:
        still_due = (documents.c.digest == digest) & is_due
        with database.writing_piece() as transaction:
            if digest in in_records or digest in in_drafts:
                since = None if digest in in_records else schema.now()
                transaction.execute(documents.update().where(still_due).values(unclaimed_since=since))
            else:
                transaction.execute(documents.delete().where(still_due))


def _as_text(column: sa.Column[object]) -> sa.ColumnElement[str]:
    return sa.cast(column, sa.Text)


def _named_by(transaction: Transaction, *queries: sa.Select[str]) -> set[str]:
    options = {"yield_per": 5_000}
    texts = (text for query in queries for text in transaction.scalars(query, execution_options=options))
    return {digest for text in texts for digest in _REFERENCE.findall(text or "")}
