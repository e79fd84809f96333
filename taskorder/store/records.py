"""Reading records as they are now. Only `writing.py` changes them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from taskorder.changes.content import Arrival, Origin
from taskorder.changes.record import Record, Selection
from taskorder.errors import NotFoundError
from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.store import bulk, encoding, reservations, searching
from taskorder.store.database import Transaction
from taskorder.store.schema import drafts, records
from taskorder.store.searching import HAS_CODED, condition

LARGEST_ID = 2**31 - 1


class Glance(NamedTuple):
    """As much of a record as it takes to compare a file's row with it."""

    deleted: bool
    id: int
    revision: int
    answers: tuple[Answer, ...]
    is_settled: bool
    """Whether it is finished, with no answer that is coded or new to the outside. A row like it then does nothing."""


VERSION_COLUMNS = ("version", "author", "saved_at", "changeset_id", "last_change")
CONTENT_COLUMNS = ("answers", "arrival", "stamps", "deleted", "tested_steps")
_ROWS = sa.select(
    *records.c[("form_id", "id", "revision", "begun_by", "key", *VERSION_COLUMNS, *CONTENT_COLUMNS, "pending")]
)
# Every Save runs these, and building a query takes longer than running it.
_WITH_IDS = _ROWS.where(bulk.among(records.c.id))
_WITH_KEYS = _ROWS.where(bulk.among(records.c.key))
_GLANCES = _WITH_KEYS.with_only_columns(
    *records.c["form_id", "key", "id", "revision", "deleted", "answers", "pending"],
    (records.c.arrival == Arrival.UNFINISHED) | searching.HAS_CODED,
)
_REVISIONS = sa.select(records.c.id, records.c.revision).where(bulk.among(records.c.id))


class Exported(NamedTuple):
    id: int
    answers: tuple[Answer, ...]
    coded: list[int]
    """The ids of the fields whose answers no one has looked at."""
    author: str | None
    saved_at: datetime


def get(transaction: Transaction, form_id: int, record_id: int) -> Record:
    found = with_ids(transaction, form_id, [record_id] if 0 < record_id <= LARGEST_ID else [])
    if not found or found[0].content.arrival is Arrival.ERASED:
        raise NotFoundError(f"This form has no record {record_id}. Look it up on the Records page.")
    return found[0]


def with_ids(transaction: Transaction, form_id: int, ids: Collection[int]) -> list[Record]:
    """Return the records in the order of `ids`."""
    found = {record.id: record for record in _visible(transaction, form_id, _WITH_IDS, ids)}
    return [found[record_id] for record_id in ids if record_id in found]


def with_keys(transaction: Transaction, form_id: int, wanted: Collection[int]) -> dict[int, list[Record]]:
    """Return the records by key, the newest first and deleted ones last. A withdrawn one has given up its key."""
    found: dict[int, list[Record]] = defaultdict(list)
    for record in _visible(transaction, form_id, _WITH_KEYS, wanted):
        if record.key is not None and not record.content.pending.is_withdrawn:
            found[record.key].append(record)
    for namesakes in found.values():
        if len(namesakes) > 1:
            namesakes.sort(key=lambda record: (record.content.deleted, -record.id))
    return dict(found)


def glances(transaction: Transaction, form_id: int, wanted: Collection[int]) -> dict[int, list[Glance]]:
    """Like `with_keys`, at a third of the cost."""
    found: dict[int, list[Glance]] = {}
    query = _GLANCES.where(*reservations.published(transaction, form_id))
    for row in transaction.execute(query, {"wanted": list(wanted)}).all():
        own_form, key, record_id, revision, deleted, stored, pending, is_in_flux = row
        if own_form == form_id and not (pending and pending.get("is_withdrawn")):
            answers = tuple([tuple(answer) if isinstance(answer, list) else answer for answer in stored])
            is_settled = not is_in_flux and not (pending and "outside" in pending)
            found.setdefault(key, []).append(Glance(deleted, record_id, revision, answers, is_settled))
    for namesakes in found.values():
        if len(namesakes) > 1:
            namesakes.sort(key=lambda glance: (glance.deleted, -glance.id))
    return found


def revisions(transaction: Transaction, ids: Collection[int]) -> dict[int, int]:
    return dict(transaction.execute(_REVISIONS, {"wanted": list(ids)}).all()) if ids else {}


def keys_of(transaction: Transaction, ids: Collection[int]) -> set[int]:
    return set(transaction.scalars(sa.select(records.c.key).where(bulk.among(records.c.id)), {"wanted": list(ids)}))


def in_conflict(transaction: Transaction, form_id: int, most: int) -> list[Record]:
    """Return the first records that have a conflict, but no deleted ones."""
    query = _ROWS.filter_by(form_id=form_id).where(sa.text("has_conflicts"))
    found = (_as_record(row) for row in transaction.execute(query.order_by(records.c.id + 0)))
    return list(islice((record for record in found if not record.content.deleted), most))


def count(transaction: Transaction, form_id: int, form: Form, selection: Selection) -> int:
    return transaction.scalar(sa.select(sa.func.count()).where(condition(transaction, form_id, form, selection))) or 0


def ids(
    transaction: Transaction, form_id: int, form: Form, selection: Selection, most: int, *, newest: bool
) -> list[int]:
    """Return the newest first, or else the oldest."""
    query = sa.select(records.c.id).where(condition(transaction, form_id, form, selection))
    return list(transaction.scalars(query.order_by(records.c.id.desc() if newest else records.c.id).limit(most)))


def all_answers(
    transaction: Transaction, form_id: int, form: Form, selection: Selection
) -> tuple[list[int], list[tuple[Answer, ...]]]:
    """Return the records' ids and answers, oldest first."""
    coded = coded_fields(transaction, form_id, form, selection) if selection.blank_coded else {}
    query = sa.select(records.c.id, records.c.answers).where(condition(transaction, form_id, form, selection))
    found = []
    rows = []
    shared: dict[Answer, Answer] = {}
    for record_id, answers in transaction.execute(query.order_by(records.c.id), execution_options={"yield_per": 5_000}):
        for field_id in coded.get(record_id, ()):
            answers[field_id] = None
        found.append(record_id)
        rows.append(_as_answers(answers, shared))
    return found, rows


def in_pieces(
    transaction: Transaction, form_id: int, form: Form, selection: Selection, size: int
) -> Iterator[list[Exported]]:
    """Yield the records that an export needs, oldest first and a few at a time."""
    stamps_if_coded = sa.type_coerce(sa.case((HAS_CODED, records.c.stamps)), records.c.stamps.type)
    query = sa.select(records.c.id, records.c.answers, stamps_if_coded, *records.c["author", "saved_at"])
    query = query.order_by(records.c.id)
    among = query.where(condition(transaction, form_id, form, selection))
    for rows in transaction.execute(among, execution_options={"yield_per": size}).partitions():
        shared: dict[Answer, Answer] = {}
        yield [
            Exported(
                record_id,
                _as_answers(answers, shared),
                _coded_in(stamps) if stamps else [],
                author,
                saved_at,
            )
            for record_id, answers, stamps, author, saved_at in rows
        ]


def answers_of(transaction: Transaction, form_id: int, ids: Sequence[int]) -> list[tuple[Answer, ...]]:
    """Return the answers of those of the records that are not deleted."""
    return [record.content.answers for record in with_ids(transaction, form_id, ids) if not record.content.deleted]


def ids_by_answer(
    transaction: Transaction, form_id: int, form: Form, selection: Selection, field_id: int
) -> dict[Answer, list[int]]:
    """Return, for each of a field's answers, the records that have it, newest first."""
    query = sa.select(records.c.id, records.c.answers).where(condition(transaction, form_id, form, selection))
    found = defaultdict(list)
    newest_first = query.order_by(records.c.id.desc())
    for record_id, answers in transaction.execute(newest_first, execution_options={"yield_per": 5_000}):
        found[encoding.as_answer(answers[field_id]) if field_id < len(answers) else None].append(record_id)
    return found


def coded_fields(transaction: Transaction, form_id: int, form: Form, selection: Selection) -> dict[int, list[int]]:
    """Return, by record id, the fields whose answers no one has looked at."""
    among = condition(transaction, form_id, form, replace(selection, only_coded=True))
    return {
        record_id: _coded_in(stamps)
        for record_id, stamps in transaction.execute(sa.select(records.c.id, records.c.stamps).where(among))
    }


def _as_answers(stored: list[Any], shared: dict[Answer, Answer]) -> tuple[Answer, ...]:
    """Equal answers become one tuple in `shared`, which saves most of the memory."""
    return tuple([shared.setdefault(key := tuple(own), key) if isinstance(own, list) else own for own in stored])


def _coded_in(stamps: Mapping[str, tuple[str, int]]) -> list[int]:
    return sorted(int(field_id) for field_id, (origin, _) in stamps.items() if origin == Origin.CODED)


def next_example(transaction: Transaction, form_id: int) -> Record | None:
    """Return a random example that no draft has used. A used one may have been saved, and then learned from."""
    used = sa.select(drafts.c.example_id).where(drafts.c.form_id == form_id, drafts.c.example_id.is_not(None))
    query = _ROWS.filter_by(form_id=form_id, deleted=False, arrival=Arrival.EXAMPLE).where(records.c.id.not_in(used))
    row = transaction.execute(query.order_by(sa.func.random()).limit(1)).first()
    return _as_record(row) if row else None


def _visible(
    transaction: Transaction, form_id: int, query: sa.Select[*tuple[Any, ...]], wanted: Collection[int]
) -> Iterator[Record]:
    """The form is tested here, as SQLite would otherwise walk through its index."""
    if not wanted:
        return iter(())
    if published := reservations.published(transaction, form_id):
        query = query.where(*published)
    return (_as_record(row) for row in transaction.execute(query, {"wanted": list(wanted)}).all() if row[0] == form_id)


def _as_record(row: Any) -> Record:
    _, record_id, revision, begun_by, key, number, author, saved_at, changeset_id, last_change, *content = row
    return Record(
        id=record_id,
        revision=revision,
        begun_by=begun_by,
        key=key,
        number=number,
        author=author,
        saved_at=saved_at,
        changeset_id=changeset_id,
        last_change=last_change,
        content=encoding.as_content(*content),
    )
