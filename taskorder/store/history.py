"""Records' earlier versions, and which version each answer stems from."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, zip_longest

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.records import UNDOING, UNDONE, VERSIONED, RecordRow, as_row
from taskorder.store.schema import earlier_versions, records
from taskorder.store.searching import Origin


def of_records(transaction: Transaction, current: Sequence[RecordRow]) -> list[list[RecordRow]]:
    """Each record's versions, oldest first."""
    earlier = defaultdict(list)
    if origins := {record.id: record.origin for record in current if record.version > 1}:
        query = sa.select(earlier_versions.c.record_id, *(earlier_versions.c[name] for name in VERSIONED))
        query = query.where(earlier_versions.c.record_id.in_(origins)).order_by(earlier_versions.c.version)
        for record_id, *columns in transaction.execute(query):
            earlier[record_id].append(as_row((record_id, origins[record_id], *columns, None)))
    return [[*earlier[record.id], record] for record in current]


def authors_of_answers(versions: Sequence[RecordRow]) -> dict[int, RecordRow]:
    """By field id, the last version that gave or confirmed its answer. Those that were undone do not count."""
    authors = dict.fromkeys(range(len(versions[0].cells)), versions[0])
    for old, new in pairwise(versions):
        if stands(new):
            authors |= dict.fromkeys(_touched(old, new), new)
    return authors


def answered_here(versions: Sequence[RecordRow]) -> set[int]:
    """The ids of the fields whose answers a person gave or confirmed in taskorder."""
    return {
        field_id
        for field_id, version in authors_of_answers(versions).items()
        if _is_from_here(version) and field_id not in version.coded and version.cells[field_id] not in (None, "")
    }


def stands(version: RecordRow) -> bool:
    return version.made_by not in (UNDONE, UNDOING)


def mark_undone(transaction: Transaction, versions: Collection[RecordRow]) -> None:
    if not versions:
        return
    places = [{"row_id": each.id, "number": each.version} for each in versions]
    updates = {
        earlier_versions.c.record_id: earlier_versions.update(),
        records.c.id: records.update().values(last_change=records.c.last_change),
    }
    for id_column, update in updates.items():
        which = (id_column == sa.bindparam("row_id"), id_column.table.c.version == sa.bindparam("number"))
        transaction.execute(update.where(*which).values(made_by=UNDONE), places)


def _is_from_here(version: RecordRow) -> bool:
    is_imported = version.version == 1 and version.origin in (Origin.IMPORTED, Origin.EXAMPLE)
    return version.made_by is None and not is_imported


def _touched(old: RecordRow, new: RecordRow) -> Iterator[int]:
    for field_id, (before, after) in enumerate(zip_longest(old.cells, new.cells)):
        if before != after or old.provenance.get(field_id) != new.provenance.get(field_id):
            yield field_id
