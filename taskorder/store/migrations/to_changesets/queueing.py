"""The queue's rows become tasks with the same ids, each beside a known record or a new, unfinished one."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import Any

import sqlalchemy as sa

from taskorder.store.migrations.to_changesets import tables
from taskorder.store.migrations.to_changesets.form import Form, by_number, stated
from taskorder.store.migrations.to_changesets.ledger import Ledger
from taskorder.store.migrations.to_changesets.retelling import Past, retold
from taskorder.store.migrations.to_changesets.tables import answers, drafts, imports, queue, records, tasks

_IS_OPEN = ~queue.c.done | queue.c.removed
_LAST_DRAFT = drafts.c.id == queue.c.draft_id

ROWS = sa.select(
    queue,
    sa.func.coalesce(drafts.c.record_id, queue.c.record_id).label("saved_id"),
    sa.func.coalesce(drafts.c.record_version, queue.c.record_version).label("saved_version"),
).outerjoin_from(queue, drafts, _LAST_DRAFT)
"""Each row with the record and the version that it was saved as."""


def add_tasks(connection: sa.Connection, ledger: Ledger, *, is_indexed: bool) -> None:
    """A record has one task at most, and a row that still waits comes before one that is done."""
    form = ledger.form
    own = ROWS.where(queue.c.form_id + 0 == form.id, _is_published(queue, queued=True))
    if form.id_field and not is_indexed and connection.execute(own.where(_IS_OPEN).limit(1)).first():
        _index_ids(connection, form)
    new_ids = count(tables.last_id(connection, records) + 1)
    for rows in tables.batches(connection, own.where(_IS_OPEN)):
        _add_open_tasks(connection, ledger, rows, new_ids)
    tables.set_last_id(connection, records, next(new_ids) - 1)
    for rows in tables.batches(connection, own.where(~_IS_OPEN)):
        saved = {row.saved_id: row for row in rows if row.saved_id}
        free = _without_task(connection, saved)
        tables.insert(connection, tasks, [_task(saved[record_id], record_id) for record_id in free])


def mend_drafts(connection: sa.Connection) -> None:
    """A draft began with copies of its row's answers. They now count as seen, so they never contradict the record."""
    is_copy = answers.c.token == sa.literal("given-") + sa.cast(answers.c.field_id, sa.Text)
    which = (answers.c.draft_id == sa.bindparam("draft"), answers.c.number == sa.bindparam("position"))
    claimed = sa.select(queue.c.id).where(queue.c.draft_id.is_not(None))
    copies = (
        sa.select(answers, queue.c.given, queue.c.reviewed)
        .join_from(drafts, queue, queue.c.id == drafts.c.task_id)
        .join(answers, answers.c.draft_id == drafts.c.id)
        .where(drafts.c.record_id.is_(None), is_copy)
    )
    for rows in tables.batches(connection, claimed):
        mended = []
        for copy in connection.execute(copies.where(queue.c.id.between(rows[0].id, rows[-1].id))).all():
            given = stated(copy.given)
            seen = (by_number(copy.reviewed) | given).get(copy.field_id)  # an earlier holder may have replaced it
            is_reviewed = copy.chosen == seen and copy.field_id not in given
            mended.append({"draft": copy.draft_id, "position": copy.number, "replaces": seen, "passed": is_reviewed})
        if mended:
            connection.execute(answers.update().where(*which), mended)
    # "In real use" timed a draft up to its record's first version. With a task, it would go by the draft's own.
    connection.execute(drafts.update().where(drafts.c.record_version > 1).values(task_id=None))


def _add_open_tasks(
    connection: sa.Connection, ledger: Ledger, rows: Sequence[tables.Row], new_ids: Iterator[int]
) -> None:
    form = ledger.form
    keys = [form.id_key(row.given) for row in rows]
    holders = _holders(connection, form, [key for key in keys if key is not None])
    unfinished = []
    new_tasks = []
    for row, key in zip(rows, keys, strict=True):
        if (record_id := holders.pop(key, None)) is None:
            record_id = next(new_ids)
            unfinished.append(retold(ledger, Past(record_id=record_id, arrival="unfinished", queued=row)))
            record = unfinished[-1].record
            record |= {"id": record.pop("record_id"), "form_id": form.id, "key": key}
            record["search"] = form.search(record["answers"])
        new_tasks.append(_task(row, record_id))
    tables.insert(connection, records, [own.record for own in unfinished])
    tables.insert(connection, tables.earlier_versions, [row for own in unfinished for row in own.earlier_versions])
    tables.insert(connection, tables.changes, [row for own in unfinished for row in own.changes])
    tables.insert(connection, tasks, new_tasks)


def _holders(connection: sa.Connection, form: Form, keys: Collection[int]) -> dict[int | None, int]:
    """Return, by key, the newest record in use that has the id, unless it has a task."""
    query = sa.select(*records.c["key", "id", "form_id", "deleted"]).where(records.c.key.in_(keys))
    found = connection.execute(query.where(_is_published(records, queued=False)).order_by(records.c.id))
    newest = {record.key: record.id for record in found if record.form_id == form.id and not record.deleted}
    free = set(_without_task(connection, newest.values()))
    return {key: record_id for key, record_id in newest.items() if record_id in free}


def _without_task(connection: sa.Connection, record_ids: Collection[int]) -> Sequence[int]:
    has_task = sa.exists().where(tasks.c.record_id == records.c.id)
    return connection.scalars(sa.select(records.c.id).where(records.c.id.in_(list(record_ids)), ~has_task)).all()


def _index_ids(connection: sa.Connection, form: Form) -> None:
    """The form stays marked as not indexed, since its records without an id still need their keys."""
    own = sa.select(records.c.id, records.c.answers).where(records.c.form_id + 0 == form.id)
    for rows in tables.batches(connection, own):
        tables.update_records(connection, [{"record_id": row.id, "key": form.id_key(row.answers)} for row in rows])


def _is_published(table: sa.TableClause, *, queued: bool) -> sa.ColumnElement[bool]:
    return ~sa.exists().where(imports.c.queued == queued, table.c.id.between(imports.c.first_id, imports.c.last_id))


def _task(row: tables.Row, record_id: int) -> dict[str, Any]:
    columns = {name: getattr(row, name) for name in tables.TASK_COLUMNS.split()}
    return columns | {"record_id": record_id, "done": row.done and not row.removed}
