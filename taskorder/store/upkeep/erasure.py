"""Removing every trace of some records from the tables."""

from collections.abc import Collection, Sequence
from itertools import count

import sqlalchemy as sa

from taskorder.changes.changeset import Changeset
from taskorder.changes.content import Arrival, Content
from taskorder.changes.record import Record
from taskorder.changes.task import Task
from taskorder.store import cursors, encoding, jobs, schema
from taskorder.store.database import Transaction
from taskorder.store.documents import claims


def wipe(transaction: Transaction, erasure: Changeset, records: Sequence[Record], tasks: Collection[Task]) -> None:
    """Leave only the numbers of the records that other programs may know, so that the feed can say they are gone."""
    ids = [record.id for record in records]
    drafts = schema.drafts
    rechecks = sa.select(schema.rechecks.c.id).where(schema.rechecks.c.record_id.in_(ids))
    of_records = sa.or_(
        drafts.c.record_id.in_(ids),
        drafts.c.example_id.in_(ids),
        drafts.c.task_id.in_([task.id for task in tasks]),
        drafts.c.recheck_id.in_(rechecks),
    )
    claims.give_up(transaction, schema.records.c.id.in_(ids), of_records)
    transaction.execute(drafts.delete().where(of_records))
    for table in (schema.earlier_versions, schema.changes, schema.tasks, schema.rechecks):
        transaction.execute(table.delete().where(table.c.record_id.in_(ids)))
    # A digest of what was sent would confirm a guess. The key stays, so that a late repeat stores nothing.
    sent = schema.submissions.update().filter_by(form_id=erasure.form_id).where(schema.submissions.c.reply.in_(ids))
    transaction.execute(sent.values(digest=""))
    nothing = Content(answers=(), arrival=Arrival.ERASED, deleted=True)
    blank = encoding.version_columns(nothing) | encoding.pending_columns(nothing.pending) | {"search": "", "key": None}
    blank |= {"changeset_id": erasure.id, "author": erasure.author, "saved_at": erasure.made_at}
    numbers = count(cursors.last_change(transaction, erasure.form_id) + 1)
    for record in records:
        row = schema.records.c.id == record.id
        if record.has_appeared:
            place = {"version": record.number + 1, "revision": record.revision + 1, "last_change": next(numbers)}
            transaction.execute(schema.records.update().where(row).values(blank | place))
        else:
            transaction.execute(schema.records.delete().where(row))


def drop_what_was_learned(transaction: Transaction, form_id: int) -> None:
    """Delete a form's models, vectors and analyses, and stop its jobs. All of them can be made again."""
    for table in (schema.models, schema.vectors):
        transaction.execute(sa.delete(table).filter_by(form_id=form_id))
    jobs.forget_form(transaction, form_id)
