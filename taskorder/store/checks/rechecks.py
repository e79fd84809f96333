"""Saved records that another person answers again, and a lead's rulings on the differences."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from taskorder.changes.blind_checks import Pair, Recheck
from taskorder.changes.change import ANSWERING
from taskorder.changes.changeset import ChangesetState
from taskorder.changes.content import Arrival, Origin
from taskorder.forms.answers import Answer
from taskorder.store.database import Transaction
from taskorder.store.encoding import as_answer, as_answers
from taskorder.store.schema import changesets, earlier_versions, now, rechecks, records

_IS_UNDONE = sa.exists().where(
    changesets.c.id == rechecks.c.ruling_id, changesets.c.state.in_([ChangesetState.UNDOING, ChangesetState.UNDONE])
)
_ROWS = sa.select(*rechecks.c[tuple(Recheck.__annotations__)], _IS_UNDONE.label("is_undone"))
_IS_IN_USE = sa.exists().where(
    records.c.id == rechecks.c.record_id, ~records.c.deleted, records.c.arrival != Arrival.UNFINISHED
)
_IS_UNSETTLED = rechecks.c.has_differences & (rechecks.c.ruling.is_(None) | _IS_UNDONE)


def add(transaction: Transaction, form_id: int, record_ids: Collection[int], *, is_random: bool) -> int:
    """Leave out the records that wait for a second answer or a ruling already, and return how many are left."""
    is_open = rechecks.c.answered_at.is_(None) | _IS_UNSETTLED
    busy = set(
        transaction.scalars(sa.select(rechecks.c.record_id).where(rechecks.c.record_id.in_(record_ids), is_open))
    )
    shared = {"form_id": form_id, "is_random": is_random, "pairs": [], "has_differences": False}
    if rows := [shared | {"record_id": record_id} for record_id in record_ids if record_id not in busy]:
        transaction.execute(rechecks.insert(), rows)
    return len(rows)


def get(transaction: Transaction, recheck_id: int) -> Recheck | None:
    return next(iter(_read(transaction, _ROWS.where(rechecks.c.id == recheck_id))), None)


def exist(transaction: Transaction, form_id: int) -> bool:
    return transaction.scalar(sa.select(rechecks.c.id).filter_by(form_id=form_id).limit(1)) is not None


def record_ids(transaction: Transaction, form_id: int) -> set[int]:
    return set(transaction.scalars(sa.select(rechecks.c.record_id).filter_by(form_id=form_id)))


def next_for(transaction: Transaction, form_id: int, person: str | None) -> Recheck | None:
    return next(iter(_read(transaction, _ROWS.where(*_for(form_id, person)).order_by(rechecks.c.id).limit(1))), None)


def count_for(transaction: Transaction, form_id: int, person: str | None) -> int:
    return _count(transaction, *_for(form_id, person))


def count_waiting(transaction: Transaction, form_id: int) -> int:
    return _count(transaction, rechecks.c.form_id == form_id, rechecks.c.answered_at.is_(None), _IS_IN_USE)


def count_unsettled(transaction: Transaction, form_id: int) -> int:
    return _count(transaction, rechecks.c.form_id == form_id, _IS_UNSETTLED, _IS_IN_USE)


def unsettled(transaction: Transaction, form_id: int, most: int) -> list[Recheck]:
    """Return the oldest ones."""
    query = _ROWS.where(rechecks.c.form_id == form_id, _IS_UNSETTLED, _IS_IN_USE)
    return _read(transaction, query.order_by(rechecks.c.answered_at).limit(most))


def answered(transaction: Transaction, form_id: int, most: int) -> list[Recheck]:
    """Return the latest ones."""
    query = _ROWS.where(rechecks.c.form_id == form_id, rechecks.c.answered_at.is_not(None), _IS_IN_USE)
    return _read(transaction, query.order_by(rechecks.c.answered_at.desc()).limit(most))


def change(transaction: Transaction, recheck_id: int, **columns: object) -> None:
    transaction.execute(rechecks.update().filter_by(id=recheck_id).values(columns))


def change_held(transaction: Transaction, recheck_id: int, draft_id: str, **columns: object) -> bool:
    """Change a recheck only if it is not answered, and this draft has it. Tell whether it was."""
    held = rechecks.update().filter_by(id=recheck_id, draft_id=draft_id, answered_at=None)
    return transaction.execute(held.values(columns)).rowcount > 0


def hand_in(transaction: Transaction, recheck_id: int, draft_id: str, pairs: Sequence[Pair]) -> bool:
    differs = any(pair.is_a_difference for pair in pairs)
    return change_held(transaction, recheck_id, draft_id, answered_at=now(), pairs=pairs, has_differences=differs)


def rule(transaction: Transaction, recheck_id: int, ruling: Mapping[int, Answer], changeset_id: int | None) -> bool:
    """Store a ruling unless one stands, and tell whether it was."""
    unsettled = rechecks.update().where(rechecks.c.id == recheck_id, _IS_UNSETTLED)
    return transaction.execute(unsettled.values(ruling=ruling, ruling_id=changeset_id)).rowcount > 0


def withdraw_waiting(transaction: Transaction, form_id: int) -> int:
    """Delete those that nobody has begun, and return how many that were."""
    return transaction.execute(rechecks.delete().filter_by(form_id=form_id, answered_at=None, draft_id=None)).rowcount


def _for(form_id: int, person: str | None) -> list[sa.ColumnElement[bool]]:
    """Nobody gets a record that they have answered. Without accounts, one person cannot be told from another."""
    is_free = rechecks.c.claimed_until.is_(None) | (rechecks.c.claimed_until < now())
    among = [rechecks.c.form_id == form_id, rechecks.c.answered_at.is_(None), is_free, _IS_IN_USE]
    if person is None:
        return among
    for versions, record_id in ((records, records.c.id), (earlier_versions, earlier_versions.c.record_id)):
        is_theirs = (changesets.c.id == versions.c.changeset_id) & (changesets.c.author == person)
        among.append(~sa.exists().where(record_id == rechecks.c.record_id, is_theirs, changesets.c.act.in_(ANSWERING)))
    earlier = rechecks.alias()
    has_rechecked = (earlier.c.holder == person) & earlier.c.answered_at.is_not(None)
    return [*among, ~sa.exists().where(earlier.c.record_id == rechecks.c.record_id, has_rechecked)]


def _count(transaction: Transaction, *among: sa.ColumnElement[bool]) -> int:
    return transaction.scalar(sa.select(sa.func.count()).select_from(rechecks).where(*among)) or 0


def _read(transaction: Transaction, query: sa.Select[*tuple[Any, ...]]) -> list[Recheck]:
    found = []
    for row in transaction.execute(query):
        columns = row._asdict()
        has_ruling = not columns.pop("is_undone") and row.ruling is not None
        columns["ruling"] = as_answers(row.ruling) if has_ruling else None
        columns["pairs"] = [
            Pair(field_id, as_answer(first), as_answer(second), Origin(origin), *rest)
            for field_id, first, second, origin, *rest in row.pairs
        ]
        found.append(Recheck(**columns))
    return found
