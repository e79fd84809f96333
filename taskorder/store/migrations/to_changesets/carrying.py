"""Carrying each form's data into the new tables. A record whose `begun_by` is 0 has not been carried yet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from taskorder.store.migrations.to_changesets import queueing, tables, values
from taskorder.store.migrations.to_changesets.form import Answer, by_number
from taskorder.store.migrations.to_changesets.ledger import Ledger
from taskorder.store.migrations.to_changesets.retelling import Past, Version, retold
from taskorder.store.migrations.to_changesets.tables import (
    answers,
    clashes,
    drafts,
    old_versions,
    queue,
    records,
    tasks,
)

_IS_DUE = records.c.begun_by == 0


def carry_over(connection: sa.Connection) -> None:
    for form_row in connection.execute(sa.select(tables.forms).order_by(tables.forms.c.id)).all():
        ledger = Ledger(connection, form_row)
        _abandon_killed_imports(connection, ledger)
        queueing.add_tasks(connection, ledger, is_indexed=form_row.indexed)
        _carry_plain_records(connection, ledger)
        _carry_other_records(connection, ledger)
        values.note_new_values(connection, ledger)
    tables.set_last_id(connection, tasks, tables.last_id(connection, queue))
    queueing.mend_drafts(connection)


def _abandon_killed_imports(connection: sa.Connection, ledger: Ledger) -> None:
    """Their records stay out of sight until the next sweep removes them."""
    for killed in connection.execute(sa.select(tables.imports).filter_by(form_id=ledger.form.id, queued=False)).all():
        changeset_id = ledger.add("file", "staging")
        kept = {name: part for name, part in killed._asdict().items() if name != "queued"}
        tables.insert(connection, tables.reservations, [kept | {"changeset_id": changeset_id, "abandoned": True}])
        _begin(connection, changeset_id, records.c.id.between(killed.first_id, killed.last_id))


def _carry_plain_records(connection: sa.Connection, ledger: Ledger) -> None:
    """Most records are as their file brought them. The database carries those by itself."""
    has_task = sa.exists().where(tasks.c.record_id == records.c.id)
    is_plain = (records.c.arrival == "imported", records.c.version == 1, records.c.made_by.is_(None), ~has_task)
    is_own = records.c.form_id + 0 == ledger.form.id
    for file in ledger.files:
        added = records.c.id.between(file.added_ids.start, file.added_ids.stop - 1)
        _begin(connection, file.changeset_id, added, is_own, *is_plain)
    for file in (file for file in ledger.files if file.matched):
        content = sa.literal({"fields": file.field_ids}, sa.JSON)
        repeats = sa.select(records.c.id, sa.literal(file.changeset_id), records.c.version, content).where(
            records.c.id.between(sa.bindparam("first"), sa.bindparam("last")), ~_IS_DUE
        )
        spans = [{"first": first, "last": last} for first, last in file.matched]
        connection.execute(tables.changes.insert().from_select(list(tables.changes.c), repeats), spans)


def _begin(connection: sa.Connection, changeset_id: int, *which: sa.ColumnElement[bool]) -> None:
    connection.execute(records.update().where(*which).values(begun_by=changeset_id, changeset_id=changeset_id))


def _carry_other_records(connection: sa.Connection, ledger: Ledger) -> None:
    due = sa.select(records).where(records.c.form_id + 0 == ledger.form.id, _IS_DUE)
    for rows in tables.batches(connection, due):
        told = [retold(ledger, past) for past in _pasts(connection, ledger, rows)]
        for row, own in zip(rows, told, strict=True):
            is_as_before = own.record["version"] == row.version
            own.record["search"] = row.search if is_as_before else ledger.form.search(own.record["answers"])
        tables.update_records(connection, [own.record for own in told])
        tables.insert(connection, tables.earlier_versions, [row for own in told for row in own.earlier_versions])
        tables.insert(connection, tables.changes, [row for own in told for row in own.changes])


def _pasts(connection: sa.Connection, ledger: Ledger, rows: Sequence[tables.Row]) -> Iterator[Past]:
    ids = [row.id for row in rows]
    earlier = _by_record(connection, sa.select(old_versions).order_by(old_versions.c.version), old_versions, ids)
    own_clashes = sa.select(clashes).filter_by(form_id=ledger.form.id).order_by(clashes.c.field_id)
    clashing = _by_record(connection, own_clashes, clashes, ids)
    queued = _by_record(connection, queueing.ROWS.join(tasks, tasks.c.id == queue.c.id), tasks, ids)
    begun_at = _first_answers(connection, ids)
    for row in rows:
        versions = [_version(old, old.cells, row.last_change) for old in earlier[row.id]]
        versions.append(_version(row, row.answers, row.last_change))
        queue_row = next(iter(queued[row.id]), None)
        yield Past(
            record_id=row.id,
            arrival=row.arrival,
            versions=versions,
            tested_steps=row.tested_steps,
            was_typed_in=row.id in begun_at and begun_at[row.id] <= versions[0].saved_at,
            clashes=clashing[row.id],
            queued=queue_row,
            finishing_version=_finishing_version(ledger, row, queue_row),
        )


def _version(row: tables.Row, cells: list[Answer], last_change: int | None) -> Version:
    """Only a record's last change has kept its number. Its other changes share that, so none counts as handed back."""
    return Version(
        number=row.version,
        answers=cells,
        saved_at=row.saved_at,
        author=row.author,
        deleted=row.deleted,
        provenance=by_number(row.provenance),
        made_by=row.made_by,
        last_change=last_change if row.version > 1 else None,
    )


def _finishing_version(ledger: Ledger, record: tables.Row, row: tables.Row | None) -> int | None:
    """A row without an id made a new record, though in format 1 its draft could go on to save later versions."""
    if row is None or row.removed or not row.done:
        return None
    return 1 if record.arrival != "imported" and ledger.form.id_key(row.given) is None else int(row.saved_version)


def _by_record(
    connection: sa.Connection, query: sa.Select[*tuple[Any, ...]], table: sa.TableClause, ids: Sequence[int]
) -> dict[int, list[tables.Row]]:
    found = defaultdict(list)
    for row in connection.execute(
        query.add_columns(table.c.record_id.label("owner")).where(table.c.record_id.in_(ids))
    ):
        found[row.owner].append(row)
    return found


def _first_answers(connection: sa.Connection, ids: Sequence[int]) -> dict[int, datetime]:
    """Return, by record id, when a draft of the record was first answered."""
    query = sa.select(drafts.c.record_id, sa.func.min(answers.c.answered_at)).group_by(drafts.c.record_id)
    query = query.join_from(drafts, answers, answers.c.draft_id == drafts.c.id).where(drafts.c.record_id.in_(ids))
    return dict(connection.execute(query).all())
