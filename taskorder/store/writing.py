"""Storing what changes made of records: their versions, their log, and their tasks in the queue."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import sqlalchemy as sa

from taskorder.changes.change import Change
from taskorder.changes.changeset import UNNUMBERED, Changeset
from taskorder.changes.content import Content, Stamp, Turn
from taskorder.changes.record import Record
from taskorder.forms.form import Form
from taskorder.store import bulk, cursors, encoding, history, keys, reservations, tasks
from taskorder.store.database import Transaction
from taskorder.store.records import CONTENT_COLUMNS, VERSION_COLUMNS
from taskorder.store.schema import changes, earlier_versions, now, records
from taskorder.store.searching import Indexer

_KEPT = (*VERSION_COLUMNS, *CONTENT_COLUMNS)
_KEEP_VERSIONS = earlier_versions.insert().from_select(
    ["record_id", *_KEPT],
    sa.select(*records.c[("id", *_KEPT)]).where(bulk.among(records.c.id)),
)
_LOG_AS_STORED = changes.insert().from_select(
    ["record_id", "version", "changeset_id", "content"],
    sa.select(
        *records.c["id", "version"], sa.bindparam("changeset", type_=sa.Integer), sa.bindparam("said", type_=sa.JSON)
    ).where(bulk.among(records.c.id)),
)
_MOVE = records.update().where(records.c.id == sa.bindparam("record_id"))


class FoundBy(NamedTuple):
    search: str
    key: int | None


@dataclass(kw_only=True, slots=True)
class Write:
    before: Record | None
    content: Content
    change: Change | None
    """None for an undo, which is not logged."""
    found_by: FoundBy | None
    """None if the answers are as they were."""


class Place(NamedTuple):
    record_id: int
    version: int


def finder(form_id: int, form: Form) -> Callable[[Content], FoundBy]:
    """Return a function that works out what a record of this form is found by."""
    indexer = Indexer(form)

    def found_by(content: Content) -> FoundBy:
        key = keys.key_of(form_id, form, content.answers, is_finished=content.is_finished)
        return FoundBy(indexer.search(content.answers), key)

    return found_by


def write(transaction: Transaction, changeset: Changeset, writes: Sequence[Write]) -> list[Place]:
    """Store each record once, and return where it stands afterwards.

    A form's ids rise in the order in which its records appear, so a queued one moves when it is first finished.
    """
    arriving = [own for own in writes if not own.before or (own.content.is_finished and not own.before.has_appeared)]
    fresh_ids = reservations.take_record_ids(transaction, changeset.form_id, len(arriving))
    new_ids = dict(zip(map(id, arriving), fresh_ids, strict=True))
    if moves := [{"record_id": own.before.id, "id": new_ids[id(own)]} for own in arriving if own.before]:
        transaction.execute(_MOVE, moves)
    placed = [(new_ids.get(id(own)) or (own.before.id if own.before else 0), own) for own in writes]
    add(transaction, changeset, [(record_id, own) for record_id, own in placed if not own.before])
    versions = _revise(
        transaction, changeset, [(record_id, own, own.before) for record_id, own in placed if own.before]
    )
    return [Place(record_id, versions.get(record_id, 1)) for record_id, _ in placed]


def add(transaction: Transaction, changeset: Changeset, placed: Sequence[tuple[int, Write]]) -> None:
    """Store new records under these ids. The first version stands for the change, which is therefore not logged."""
    if not placed:
        return
    shared = _by(changeset) | {"form_id": changeset.form_id, "begun_by": changeset.id, "version": 1, "revision": 0}
    bulk.insert(
        transaction, records, shared, [_columns(own, changeset) | {"id": record_id} for record_id, own in placed]
    )
    waiting = [record_id for record_id, own in placed if own.content.is_waiting]
    tasks.add(transaction, changeset.form_id, waiting, changeset.details.priority)


def log_as_stored(transaction: Transaction, changeset: Changeset, field_ids: Sequence[int], ids: Sequence[int]) -> None:
    """Log that a changeset gave these fields of some records just the answers that they have."""
    transaction.execute(_LOG_AS_STORED, {"changeset": changeset.id, "said": {"fields": field_ids}, "wanted": ids})


def discard_unpublished(transaction: Transaction, ids: Iterable[int]) -> None:
    transaction.execute(records.delete().where(records.c.id.in_(list(ids))))


def _revise(
    transaction: Transaction, changeset: Changeset, placed: Sequence[tuple[int, Write, Record]]
) -> dict[int, int]:
    """Return each record's version afterwards."""
    if not placed:
        return {}
    numbers = count(cursors.last_change(transaction, changeset.form_id) + 1)
    versions = {}
    updates = defaultdict(list)
    for record_id, own, before in placed:
        row = _changed_columns(own, before, changeset)
        versions[record_id] = before.number
        if not own.content.is_same_version(before.content):
            row["version"] = versions[record_id] = before.number + 1
            row["last_change"] = next(numbers) if before.has_appeared else None
        if row:
            updates[tuple(row)].append(row | {"id": record_id, "revision": before.revision + 1})
    if outdated := [record_id for record_id, _, before in placed if versions[record_id] > before.number]:
        transaction.execute(_KEEP_VERSIONS, {"wanted": outdated})
    for names, rows in updates.items():
        bulk.update(transaction, records, _by(changeset) if "version" in names else {}, rows)
    _log(transaction, changeset, placed, versions)
    _follow_with_tasks(transaction, changeset, placed)
    return versions


def _log(
    transaction: Transaction,
    changeset: Changeset,
    placed: Sequence[tuple[int, Write, Record]],
    versions: dict[int, int],
) -> None:
    plain = defaultdict(list)
    others = []
    for record_id, own, _ in placed:
        if own.change is None:
            continue
        logged = history.as_logged(own.change, own.content)
        if logged.keys() == {"fields"}:
            plain[tuple(logged["fields"])].append(record_id)
        else:
            others.append({"record_id": record_id, "version": versions[record_id], "content": logged})
    for field_ids, record_ids in plain.items():
        log_as_stored(transaction, changeset, field_ids, record_ids)
    bulk.insert(transaction, changes, {"changeset_id": changeset.id}, others)


def _follow_with_tasks(
    transaction: Transaction, changeset: Changeset, placed: Sequence[tuple[int, Write, Record]]
) -> None:
    opened: list[int] = []
    closed: list[int] = []
    unqueued = []
    for record_id, own, before in placed:
        turn = own.content.pending.turn
        if own.content.is_waiting != before.content.is_waiting:
            (opened if own.content.is_waiting else closed).append(record_id)
        if turn is Turn.NEVER_QUEUED and before.content.pending.turn is not turn:
            unqueued.append(record_id)
    tasks.reopen(transaction, changeset.form_id, opened, changeset.details.priority)
    tasks.close(transaction, closed)
    tasks.forget_unclaimed(transaction, unqueued)


def _by(changeset: Changeset) -> dict[str, Any]:
    return {"changeset_id": changeset.id, "author": changeset.author, "saved_at": now()}


def _columns(own: Write, changeset: Changeset) -> dict[str, Any]:
    assert own.found_by
    _number_stamps(own.content, changeset)
    columns = encoding.version_columns(own.content) | encoding.pending_columns(own.content.pending)
    return columns | {"search": own.found_by.search, "key": own.found_by.key}


def _changed_columns(own: Write, before: Record, changeset: Changeset) -> dict[str, Any]:
    """Each column that is written costs its JSON or its index, even if it stays the same."""
    content = own.content
    _number_stamps(content, changeset)
    stored = encoding.version_columns(before.content)
    columns = {name: part for name, part in encoding.version_columns(content).items() if part != stored[name]}
    if content.pending != before.content.pending:
        columns |= encoding.pending_columns(content.pending)
    if own.found_by:
        columns["search"] = own.found_by.search
        if own.found_by.key != before.key:
            columns["key"] = own.found_by.key
    return columns


def _number_stamps(content: Content, changeset: Changeset) -> None:
    for field_id, stamp in content.stamps.items():
        if stamp.changeset_id == UNNUMBERED:
            content.stamps[field_id] = Stamp(stamp.origin, changeset.id)
