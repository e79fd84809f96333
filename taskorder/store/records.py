"""Records, and their earlier versions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from taskorder.errors import NotFoundError
from taskorder.forms.form import Form
from taskorder.forms.records import Cell, Provenance
from taskorder.store import imports, keys
from taskorder.store.database import Transaction
from taskorder.store.schema import drafts, earlier_versions, now, records, submissions
from taskorder.store.searching import Indexer, Origin, Selection, condition

_LARGEST_ID = 2**31 - 1
VERSIONED = ("version", "deleted", "author", "saved_at", "cells", "provenance", "made_by")

# What made a version, unless that was a person or the first import of its record. A later import leaves its token.
PUT = "put"
SETTLED = "settled"
"""A lead took the imported side of a clash."""
UNDONE = "undone"
UNDOING = "undoing"


class CheckedStep(NamedTuple):
    """A step that a person stopped at. Whether its ticks were right follows from the record as it stands."""

    field_id: int
    confidence: float
    preselected: list[int]
    weight: float
    """How many steps it stands for: 1, or for a spot check 1 divided by the chance that it was picked."""


class Content(NamedTuple):
    """What a version of a record holds."""

    cells: Sequence[Cell]
    provenance: Mapping[int, Provenance]
    deleted: bool = False
    made_by: str | None = None
    checks: Sequence[CheckedStep] = ()


@dataclass(frozen=True)
class RecordRow:
    id: int
    origin: Origin
    version: int
    deleted: bool
    author: str | None
    saved_at: datetime
    cells: tuple[Cell, ...]
    provenance: dict[int, Provenance]
    """By field id, for the answers that were neither imported nor confirmed at their own step."""
    made_by: str | None
    checks: list[CheckedStep]

    @property
    def coded(self) -> list[int]:
        """The ids of the fields whose answers no one has looked at."""
        return _coded(self.provenance)

    @property
    def learnable_cells(self) -> tuple[Cell, ...]:
        return tuple(_without_coded(self.cells, self.provenance))


_ROWS = sa.select(*(records.c[name] for name in RecordRow.__annotations__))


def imported_rows(
    reservation: imports.Reservation, form: Form, rows: Iterable[tuple[Origin, Sequence[Cell]]], author: str | None
) -> Iterator[dict[str, Any]]:
    """An import's records as rows of the table."""
    shared = {"form_id": reservation.form_id, "saved_at": now(), "author": author}
    indexer = Indexer(form)
    for record_id, (origin, cells) in enumerate(rows, reservation.first_id):
        found_by = {"search": indexer.search(cells), "key": keys.key_of(reservation.form_id, form, cells)}
        yield shared | found_by | {"id": record_id, "origin": origin, "cells": cells}


def add_all(
    transaction: Transaction, form_id: int, form: Form, contents: Sequence[Content], author: str | None
) -> list[int]:
    """Save new records, and give their ids."""
    ids = imports.take_record_ids(transaction, form_id, len(contents))
    rows = [
        columns | {"id": record_id, "form_id": form_id, "origin": _origin_of(content), "author": author}
        for record_id, content, columns in zip(ids, contents, _columns(form_id, form, contents), strict=True)
    ]
    if rows:
        checks = (content.checks or None for content in contents)
        transaction.execute(records.insert(), [row | {"checks": own} for row, own in zip(rows, checks, strict=True)])
    return ids


def revise_all(
    transaction: Transaction,
    form_id: int,
    form: Form,
    revisions: Sequence[tuple[RecordRow, Content]],
    author: str | None,
) -> None:
    """Store the next version of each record, and keep the old one."""
    if not revisions:
        return
    earlier = [{"record_id": old.id} | {name: getattr(old, name) for name in VERSIONED} for old, _ in revisions]
    transaction.execute(earlier_versions.insert(), earlier)
    rows = []
    for (old, new), columns in zip(revisions, _columns(form_id, form, [new for _, new in revisions]), strict=True):
        is_seen_now = old.origin is Origin.CODED and not _coded(new.provenance)
        origin = Origin.ENTERED if is_seen_now else old.origin
        own = {"record_id": old.id, "origin": origin, "version": old.version + 1, "author": author, "saved_at": now()}
        rows.append(columns | own | {"checks": [*old.checks, *new.checks] or None})
    transaction.execute(records.update().where(records.c.id == sa.bindparam("record_id")), rows)


def get(transaction: Transaction, form_id: int, record_id: int) -> RecordRow:
    if not (found := with_ids(transaction, form_id, [record_id] if 0 < record_id <= _LARGEST_ID else [])):
        raise NotFoundError(f"This form has no record {record_id}. Look it up on the Records page.")
    return found[0]


def with_ids(transaction: Transaction, form_id: int, ids: Collection[int]) -> list[RecordRow]:
    """In the order of `ids`."""
    query = _ROWS.add_columns(records.c.form_id).where(records.c.id.in_(ids))
    query = query.where(*imports.published(transaction, form_id, records))
    found = {row.id: as_row(row) for row in transaction.execute(query) if row.form_id == form_id}
    return [found[record_id] for record_id in ids if record_id in found]


def with_keys(transaction: Transaction, form_id: int, wanted: Collection[int]) -> dict[int, list[RecordRow]]:
    """By key, newest first and deleted ones last. A record that went with an undoing has given up its key."""
    query = _ROWS.add_columns(records.c.form_id, records.c.key).where(records.c.key.in_(wanted))
    found = defaultdict(list)
    for row in transaction.execute(query.where(*imports.published(transaction, form_id, records))):
        if row.form_id == form_id and not (row.deleted and row.made_by == UNDOING):
            found[row.key].append(as_row(row))
    return {key: sorted(rows, key=lambda row: (row.deleted, -row.id)) for key, rows in found.items()}


def keys_of(transaction: Transaction, ids: Collection[int]) -> set[int]:
    return set(transaction.scalars(sa.select(records.c.key).where(records.c.id.in_(ids))))


def count(transaction: Transaction, form_id: int, form: Form, selection: Selection) -> int:
    return transaction.scalar(sa.select(sa.func.count()).where(condition(transaction, form_id, form, selection))) or 0


def last_change(transaction: Transaction, form_id: int) -> datetime | None:
    """When a record of the form was last added, corrected, deleted or brought back."""
    latest: datetime | None = transaction.scalar(sa.select(sa.func.max(records.c.saved_at)).filter_by(form_id=form_id))
    return latest


def ids(
    transaction: Transaction, form_id: int, form: Form, selection: Selection, most: int, *, newest: bool
) -> list[int]:
    """The newest first, or else the oldest."""
    query = sa.select(records.c.id).where(condition(transaction, form_id, form, selection))
    return list(transaction.scalars(query.order_by(records.c.id.desc() if newest else records.c.id).limit(most)))


def all_cells(
    transaction: Transaction, form_id: int, form: Form, selection: Selection
) -> tuple[list[int], list[tuple[Cell, ...]]]:
    """Ids and cells, oldest first."""
    query = sa.select(records.c.id, records.c.cells, records.c.provenance).order_by(records.c.id)
    query = query.where(condition(transaction, form_id, form, selection))
    found = []
    rows = []
    shared: dict[Cell, Cell] = {}  # equal answers share one tuple, which saves most of the memory
    for record_id, cells, provenance in transaction.execute(query, execution_options={"yield_per": 5_000}):
        if provenance and selection.blank_coded:
            cells = _without_coded(cells, _provenance(provenance))
        found.append(record_id)
        rows.append(
            tuple(shared.setdefault(key := tuple(cell), key) if isinstance(cell, list) else cell for cell in cells)
        )
    return found, rows


def ids_by_cell(
    transaction: Transaction, form_id: int, form: Form, selection: Selection, field_id: int
) -> dict[Cell, list[int]]:
    """For each of a field's cells, the records that have it, newest first."""
    query = sa.select(records.c.id, records.c.cells).where(condition(transaction, form_id, form, selection))
    found = defaultdict(list)
    newest_first = query.order_by(records.c.id.desc())
    for record_id, cells in transaction.execute(newest_first, execution_options={"yield_per": 5_000}):
        cell = cells[field_id] if field_id < len(cells) else None
        found[tuple(cell) if isinstance(cell, list) else cell].append(record_id)
    return found


def coded_fields(transaction: Transaction, form_id: int, form: Form, selection: Selection) -> dict[int, list[int]]:
    """By record id, the fields whose answers no one has looked at."""
    among = condition(transaction, form_id, form, replace(selection, only_coded=True))
    found = transaction.execute(sa.select(records.c.id, records.c.provenance).where(among))
    return {record_id: _coded(_provenance(provenance)) for record_id, provenance in found}


def next_example(transaction: Transaction, form_id: int) -> RecordRow | None:
    """A random example that no draft has used. A used one may have been saved, and then learned from."""
    used = sa.select(drafts.c.example_id).where(drafts.c.form_id == form_id, drafts.c.example_id.is_not(None))
    query = _ROWS.filter_by(form_id=form_id, deleted=False, origin=Origin.EXAMPLE).where(records.c.id.not_in(used))
    row = transaction.execute(query.order_by(sa.func.random()).limit(1)).first()
    return as_row(row) if row else None


def submitted(transaction: Transaction, form_id: int, key: str) -> tuple[str, int] | None:
    """The digest of what was first sent under this key, and the record that it made."""
    row = transaction.execute(sa.select(submissions).filter_by(form_id=form_id, key=key)).first()
    return (row.digest, row.record_id) if row else None


def note_submission(transaction: Transaction, form_id: int, key: str, digest: str, record_id: int) -> None:
    transaction.execute(submissions.insert().values(form_id=form_id, key=key, digest=digest, record_id=record_id))


def _columns(form_id: int, form: Form, contents: Sequence[Content]) -> Iterator[dict[str, object]]:
    indexer = Indexer(form)
    for content in contents:
        yield {
            "cells": content.cells,
            "provenance": content.provenance or None,
            "deleted": content.deleted,
            "made_by": content.made_by,
            "search": indexer.search(content.cells),
            "key": keys.key_of(form_id, form, content.cells),
        }


def _origin_of(content: Content) -> Origin:
    if content.made_by is not None:
        return Origin.IMPORTED
    return Origin.CODED if _coded(content.provenance) else Origin.ENTERED


def as_row(row: Any) -> RecordRow:
    record_id, origin, version, deleted, author, saved_at, cells, provenance, made_by, checks = row[:10]
    as_tuples = tuple(tuple(cell) if isinstance(cell, list) else cell for cell in cells)
    sources = _provenance(provenance)
    steps = [CheckedStep(*each) for each in checks or ()]
    return RecordRow(record_id, Origin(origin), version, deleted, author, saved_at, as_tuples, sources, made_by, steps)


def _provenance(stored: Mapping[str, str] | None) -> dict[int, Provenance]:
    return {int(field_id): Provenance(each) for field_id, each in (stored or {}).items()}


def _without_coded(cells: Sequence[Cell], provenance: Mapping[int, Provenance]) -> list[Cell]:
    return [None if provenance.get(field_id) is Provenance.CODED else cell for field_id, cell in enumerate(cells)]


def _coded(provenance: Mapping[int, Provenance]) -> list[int]:
    return sorted(field_id for field_id, each in provenance.items() if each is Provenance.CODED)
