"""Partly filled records that wait for a person."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Any

import sqlalchemy as sa

from taskorder.forms.form import Form
from taskorder.store import imports, keys, searching
from taskorder.store.database import Transaction
from taskorder.store.drafts import Chosen
from taskorder.store.schema import now, queue


class Standing(StrEnum):
    WAITING = "waiting"
    CLAIMED = "in work"
    PARKED = "parked"
    DONE = "done"
    REMOVED = "removed"


class Priority(IntEnum):
    HIGH = 1
    NORMAL = 2
    LOW = 3


@dataclass(frozen=True)
class Item:
    id: int
    form_id: int
    done: bool
    draft_id: str | None
    holder: str | None
    claimed_until: datetime | None
    note: str | None
    given: list[Chosen]
    coded: dict[int, list[int]]
    """By field id, the value ids of the sure answers that a run filled in."""
    spot_checks: dict[int, float]
    """The fields that were sure but are left for a person, each with the number of answers that it stands for."""
    reviewed: dict[int, list[int] | None]
    """What a person confirmed in bulk. None is a proposal that they turned down."""
    coding_id: int | None
    record_id: int | None
    record_version: int | None
    key: int | None
    assignee: str | None
    priority: int
    removed: bool

    @property
    def settled(self) -> dict[int, Chosen]:
        """By field id, the answers that came with it or that a person has confirmed in bulk."""
        confirmed: dict[int, Chosen] = {field_id: [*ids] for field_id, ids in self.reviewed.items() if ids is not None}
        return confirmed | {field_id: chosen for field_id, chosen in enumerate(self.given) if chosen is not None}

    @property
    def unseen(self) -> dict[int, Chosen]:
        """The coded answers that no one has reviewed, or given since."""
        passed_over = self.reviewed.keys() | self.settled.keys()
        return {field_id: [*ids] for field_id, ids in self.coded.items() if field_id not in passed_over}


_BY_FIELD = ("coded", "spot_checks", "reviewed")
_OUTCOME = (*_BY_FIELD, "coding_id", "record_id", "record_version")
_ITEMS = sa.select(*(queue.c[name] for name in Item.__annotations__))
_IN_TURN = (queue.c.priority, queue.c.rank, queue.c.id)


def imported_rows(
    reservation: imports.Reservation, form: Form, rows: Iterable[Sequence[Chosen]]
) -> Iterator[dict[str, Any]]:
    """An import's partly filled records as rows of the table."""
    for item_id, given in enumerate(rows, reservation.first_id):
        own = {"id": item_id, "form_id": reservation.form_id, "given": given}
        yield own | found_by(reservation.form_id, form, given)


def add(transaction: Transaction, form_id: int, form: Form, rows: Sequence[Sequence[Chosen]], priority: int) -> None:
    shared = {"form_id": form_id, "priority": priority}
    transaction.execute(queue.insert(), [shared | {"given": row} | found_by(form_id, form, row) for row in rows])


def found_by(form_id: int, form: Form, given: Sequence[Chosen]) -> dict[str, object]:
    """The columns that are derived from a queued record's cells."""
    words = []
    for field, chosen in zip(form.fields, given, strict=False):
        parts = [chosen] if isinstance(chosen, str) else chosen or []
        words += [field.values[each] if isinstance(each, int) else each for each in parts]
    return {"key": keys.id_key(form_id, form, given), "search": searching.folded(" ".join(words))}


def keys_among(transaction: Transaction, form_id: int, wanted: Collection[int]) -> set[int]:
    """Those that the queue has, in any standing."""
    query = sa.select(queue.c.key, queue.c.form_id).where(queue.c.key.in_(wanted))
    rows = transaction.execute(query.where(*imports.published(transaction, form_id, queue)))
    return {row.key for row in rows if row.form_id == form_id}


def last_id(transaction: Transaction, form_id: int) -> int:
    visible = imports.published(transaction, form_id, queue)
    ends = (sa.select(sa.func.max(queue.c.id)).filter_by(form_id=form_id, done=each) for each in (False, True))
    return max(transaction.scalar(end.where(*visible)) or 0 for end in ends)


def get(transaction: Transaction, item_id: int) -> Item | None:
    row = transaction.execute(_ITEMS.filter_by(id=item_id)).first()
    return _item(row) if row else None


def listed(
    transaction: Transaction, form_id: int, standing: Standing, most: int, words: str = "", offset: int = 0
) -> list[Item]:
    """In their turn."""
    query = _ITEMS.where(_among(transaction, form_id, standing), *_having(transaction, words))
    return list(map(_item, transaction.execute(query.order_by(*_IN_TURN).offset(offset).limit(most))))


def next_for(transaction: Transaction, form_id: int, person: str | None) -> Item | None:
    """A person's own records come before those that are nobody's."""
    waiting = _ITEMS.where(_among(transaction, form_id, Standing.WAITING)).order_by(*_IN_TURN).limit(1)
    for assignee in dict.fromkeys([person, None]):
        if row := transaction.execute(waiting.filter_by(assignee=assignee)).first():
            return _item(row)
    return None


def count_for(transaction: Transaction, form_id: int, person: str | None) -> int:
    """How many wait that this person may take."""
    may_take = queue.c.assignee.is_(None) | (queue.c.assignee == person)
    waiting = _among(transaction, form_id, Standing.WAITING)
    return transaction.scalar(sa.select(sa.func.count()).where(waiting, may_take)) or 0


def change_all(
    transaction: Transaction, form_id: int, standing: Standing, item_ids: Collection[int], **columns: object
) -> int:
    """Change those of the items that still have this standing. Gives how many that were."""
    update = queue.update().where(queue.c.id.in_(item_ids), _among(transaction, form_id, standing))
    return transaction.execute(update.values(columns)).rowcount


def store_ranks(transaction: Transaction, ranks: Mapping[int, int]) -> None:
    if ranks:
        rows = [{"item_id": item_id, "rank": rank} for item_id, rank in ranks.items()]
        transaction.execute(queue.update().where(queue.c.id == sa.bindparam("item_id")), rows)


def ranked_ids(transaction: Transaction, form_id: int, most: int | None = None) -> list[int]:
    query = sa.select(queue.c.id).filter_by(form_id=form_id, done=False).where(queue.c.rank != 0)
    return list(transaction.scalars(query.limit(most)))


def delete(transaction: Transaction, item_ids: Collection[int]) -> None:
    transaction.execute(queue.delete().where(queue.c.id.in_(item_ids)))


def with_ids(transaction: Transaction, item_ids: Collection[int]) -> dict[int, Item]:
    return {row.id: _item(row) for row in transaction.execute(_ITEMS.where(queue.c.id.in_(item_ids)))}


def untouched_ids(transaction: Transaction, form_id: int) -> list[int]:
    """Of the waiting records that nobody has ever claimed, in their turn."""
    query = sa.select(queue.c.id).where(_among(transaction, form_id, Standing.WAITING), queue.c.draft_id.is_(None))
    return list(transaction.scalars(query.order_by(*_IN_TURN)))


def ids_coded_in(transaction: Transaction, form_id: int, coding_id: int) -> list[int]:
    return list(transaction.scalars(sa.select(queue.c.id).filter_by(form_id=form_id, coding_id=coding_id)))


def store_outcomes(transaction: Transaction, items: Sequence[Item]) -> None:
    """Store what coding or reviewing made of each."""
    rows = [
        {"item_id": item.id, "done": item.done} | {name: getattr(item, name) or None for name in _OUTCOME}
        for item in items
    ]
    if rows:
        transaction.execute(queue.update().where(queue.c.id == sa.bindparam("item_id")), rows)


def exists(transaction: Transaction, form_id: int) -> bool:
    """Whether anything was ever queued in the form."""
    query = sa.select(queue.c.id).where(queue.c.form_id == form_id, *imports.published(transaction, form_id, queue))
    return transaction.scalar(query.limit(1)) is not None


def count(transaction: Transaction, form_id: int, standing: Standing, words: str = "") -> int:
    among = _among(transaction, form_id, standing)
    return transaction.scalar(sa.select(sa.func.count()).where(among, *_having(transaction, words))) or 0


def change(transaction: Transaction, item_id: int, held_by: str | None, **columns: object) -> bool:
    """False, with nothing changed, unless the item is open and its latest claim is the draft `held_by`."""
    update = queue.update().filter_by(id=item_id, done=False, draft_id=held_by)
    return transaction.execute(update.values(columns)).rowcount > 0


def _among(transaction: Transaction, form_id: int, standing: Standing) -> sa.ColumnElement[bool]:
    published = imports.published(transaction, form_id, queue)
    is_over = standing in (Standing.DONE, Standing.REMOVED)
    among = sa.and_(queue.c.form_id == form_id, queue.c.done == is_over, *published)
    if is_over:
        return among & (queue.c.removed == (standing is Standing.REMOVED))
    if standing is Standing.PARKED:
        return among & queue.c.note.is_not(None)
    is_free = queue.c.claimed_until.is_(None) | (queue.c.claimed_until < now())
    return among & queue.c.note.is_(None) & (is_free if standing is Standing.WAITING else ~is_free)


def _item(row: sa.Row[Any]) -> Item:
    columns = row._asdict()
    for name in _BY_FIELD:
        columns[name] = {int(field_id): each for field_id, each in (columns[name] or {}).items()}
    return Item(**columns)


def _having(transaction: Transaction, words: str) -> list[sa.ColumnElement[bool]]:
    return [searching.contains(transaction, queue.c.search, word) for word in searching.words_of(words)]
