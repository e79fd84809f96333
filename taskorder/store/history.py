"""Records' earlier versions, and the log of their changes.

A logged change names the fields that it answered. It holds only the answers that its record's version lacks, so a
file that repeats a record costs a few bytes.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa

from taskorder.changes.change import Act, Change
from taskorder.changes.content import Content, Origin
from taskorder.changes.record import Record, Version
from taskorder.changes.replaying import Log, Logged
from taskorder.store import bulk, encoding
from taskorder.store.database import Transaction
from taskorder.store.records import CONTENT_COLUMNS, VERSION_COLUMNS
from taskorder.store.schema import changes, changesets, earlier_versions, records

_EARLIER = (
    sa.select(*earlier_versions.c[("record_id", *VERSION_COLUMNS, *CONTENT_COLUMNS)])
    .where(bulk.among(earlier_versions.c.record_id))
    .order_by(*earlier_versions.primary_key)
)
_LOGGED = (
    sa.select(changes.c.record_id, changes.c.changeset_id, changesets.c.act, changes.c.version, changes.c.content)
    .join(changesets, changesets.c.id == changes.c.changeset_id)
    .where(bulk.among(changes.c.record_id))
)
_EARLIER_CONTENTS = _EARLIER.with_only_columns(
    *earlier_versions.c[("record_id", "version", "changeset_id", *CONTENT_COLUMNS)]
)
_LOGGED_IN_ORDER = _LOGGED.order_by(changes.c.id)


def versions(transaction: Transaction, current: Sequence[Record]) -> list[list[Version]]:
    """Return each record's versions, oldest first."""
    earlier = defaultdict(list)
    for row in transaction.execute(_EARLIER, {"wanted": [record.id for record in current]}).all():
        record_id, number, author, saved_at, changeset_id, last_change, *content = row
        earlier[record_id].append(
            Version(
                number=number,
                author=author,
                saved_at=saved_at,
                changeset_id=changeset_id,
                last_change=last_change,
                content=encoding.as_content(*content),
            )
        )
    return [[*earlier[record.id], record] for record in current]


def logs(transaction: Transaction, current: Sequence[Record]) -> list[Log]:
    wanted = {"wanted": [record.id for record in current]}
    contents: dict[int, dict[int, Content]] = defaultdict(dict)
    versions_by = defaultdict(set)
    for record_id, number, changeset_id, *content in transaction.execute(_EARLIER_CONTENTS, wanted).all():
        contents[record_id][number] = encoding.as_content(*content)
        versions_by[record_id].add(changeset_id)
    for record in current:
        contents[record.id][record.number] = record.content
        versions_by[record.id].add(record.changeset_id)
    later = defaultdict(list)
    for record_id, changeset_id, act, number, stored in transaction.execute(_LOGGED_IN_ORDER, wanted).all():
        later[record_id].append(Logged(changeset_id, Act(act), _as_change(stored, contents[record_id][number])))
    return [
        Log(record.begun_by, next(iter(contents[record.id].values())), later[record.id], versions_by[record.id])
        for record in current
    ]


def as_logged(change: Change, afterwards: Content) -> dict[str, Any]:
    """Whatever is empty or false is left out."""
    parts = {
        "fields": list(change.answers),
        "other": {at: answer for at, answer in change.answers.items() if answer != afterwards.answer(at)},
        "passed": sorted(change.passed),
        "held_back": sorted(change.held_back),
        "confidences": change.confidences,
        "finishes": change.finishes,
        "echoes": sorted(change.echoes),
        "overrides": change.overrides,
        "tested_steps": change.tested_steps,
    }
    return {name: part for name, part in parts.items() if part}


def repeats_an_idle_put(transaction: Transaction, record: Record, change: Change) -> bool:
    """Tell whether the record's latest change is just this one, by a PUT that changed nothing and is never undone."""
    query = _LOGGED.add_columns(changesets.c.listed).order_by(changes.c.id.desc()).limit(1)
    row = transaction.execute(query, {"wanted": [record.id]}).first()
    if row is None or row.act != Act.PUT or row.listed or row.version != record.number:
        return False
    logged = _as_change(row.content, record.content)
    return (logged.answers, logged.overrides) == (change.answers, change.overrides)


def touched_by(transaction: Transaction, changeset_id: int, after_id: int, most: int) -> list[int]:
    """Return the next ids of the records that a changeset began or has a change for."""
    begun = sa.select(records.c.id).filter_by(begun_by=changeset_id).where(records.c.id > after_id)
    changed = sa.select(changes.c.record_id).filter_by(changeset_id=changeset_id).where(changes.c.record_id > after_id)
    queries = (begun.order_by(records.c.id), changed.order_by(changes.c.record_id))
    return sorted({record_id for query in queries for record_id in transaction.scalars(query.limit(most))})[:most]


def changeset_ids(transaction: Transaction, current: Sequence[Record]) -> set[int]:
    """Return the ids of the changesets that began these records, or have a change for one."""
    logged = sa.select(changes.c.changeset_id).where(changes.c.record_id.in_([record.id for record in current]))
    return {record.begun_by for record in current}.union(transaction.scalars(logged))


def last_entry(transaction: Transaction) -> int:
    return transaction.scalar(sa.select(sa.func.max(changes.c.id))) or 0


def logged_since(transaction: Transaction, entry: int) -> Collection[int]:
    """Return the ids of the records that have had a change since this entry of the log."""
    return set(transaction.scalars(sa.select(changes.c.record_id).where(changes.c.id > entry)))


def _as_change(stored: dict[str, Any], afterwards: Content) -> Change:
    answers = {field_id: afterwards.answer(field_id) for field_id in stored.get("fields", ())}
    if len(stored) == 1 and answers:  # as most are
        return Change(answers=answers)
    return Change(
        answers=answers | encoding.as_answers(stored.get("other", {})),
        passed=frozenset(stored.get("passed", ())),
        held_back=frozenset(stored.get("held_back", ())),
        finishes=stored.get("finishes", False),
        finished_with=_answered(afterwards) if stored.get("finishes") else None,
        echoes=frozenset(stored.get("echoes", ())),
        overrides=stored.get("overrides", False),
        tested_steps=encoding.as_tested_steps(stored.get("tested_steps")),
    )


def _answered(content: Content) -> frozenset[int]:
    """The form works its own answers out again."""
    answered = (field_id for field_id, answer in enumerate(content.answers) if answer is not None)
    return frozenset(field_id for field_id in answered if content.origin(field_id) is not Origin.DERIVED)
