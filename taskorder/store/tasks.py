"""The queue: a task beside each record that waits for a person, or once did."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from taskorder.changes.task import Priority, Standing, Task
from taskorder.store import reservations, searching
from taskorder.store.database import Transaction
from taskorder.store.schema import now, records, tasks

_TASKS = sa.select(*tasks.c[tuple(Task.__annotations__)])
_WITH_ID = _TASKS.where(tasks.c.id == sa.bindparam("id"))
_IN_TURN = (tasks.c.priority, tasks.c.rank, tasks.c.id)


def add(transaction: Transaction, form_id: int, record_ids: Sequence[int], priority: Priority) -> None:
    if record_ids:
        shared = {"form_id": form_id, "priority": priority.value}
        transaction.execute(tasks.insert(), [shared | {"record_id": record_id} for record_id in record_ids])


def reopen(transaction: Transaction, form_id: int, record_ids: Sequence[int], priority: Priority) -> None:
    """Let these records wait, each with the task that it had or a new one."""
    if record_ids:
        update = tasks.update().where(tasks.c.record_id.in_(record_ids))
        cleared = update.values(done=False, draft_id=None, holder=None, claimed_until=None, note=None)
        known = set(transaction.scalars(cleared.returning(tasks.c.record_id)))
        add(transaction, form_id, [record_id for record_id in record_ids if record_id not in known], priority)


def close(transaction: Transaction, record_ids: Collection[int]) -> None:
    if record_ids:
        transaction.execute(tasks.update().where(tasks.c.record_id.in_(record_ids)).values(done=True))


def forget_unclaimed(transaction: Transaction, record_ids: Collection[int]) -> None:
    """A task that was claimed stays, as its draft finds the record by it."""
    if record_ids:
        transaction.execute(tasks.delete().where(tasks.c.record_id.in_(record_ids), tasks.c.draft_id.is_(None)))


def get(transaction: Transaction, task_id: int) -> Task | None:
    row = transaction.execute(_WITH_ID, {"id": task_id}).first()
    return Task(**row._asdict()) if row else None


def with_ids(transaction: Transaction, form_id: int, task_ids: Collection[int]) -> list[Task]:
    """Return the form's tasks in the order of `task_ids`."""
    found = {task.id: task for task in _read(transaction, _TASKS.where(tasks.c.id.in_(task_ids)))}
    return [found[task_id] for task_id in task_ids if task_id in found and found[task_id].form_id == form_id]


def of_records(transaction: Transaction, record_ids: Collection[int]) -> dict[int, Task]:
    """Return the tasks by their records' ids."""
    query = _TASKS.where(tasks.c.record_id.in_(record_ids))
    return {task.record_id: task for task in _read(transaction, query)} if record_ids else {}


def claimed_records(transaction: Transaction, record_ids: Collection[int]) -> set[int]:
    """Return those of the records that wait in the queue and that someone has taken from it."""
    query = sa.select(tasks.c.record_id).where(tasks.c.record_id.in_(record_ids), tasks.c.draft_id.is_not(None))
    return set(transaction.scalars(query.filter_by(done=False))) if record_ids else set()


def listed(
    transaction: Transaction, form_id: int, standing: Standing, most: int, words: str = "", offset: int = 0
) -> list[Task]:
    """Return the tasks in their turn."""
    query = _TASKS.where(_among(transaction, form_id, standing), *_having(transaction, words))
    return _read(transaction, query.order_by(*_IN_TURN).offset(offset).limit(most))


def next_for(transaction: Transaction, form_id: int, person: str | None) -> Task | None:
    """A person's own records come before those that are nobody's."""
    waiting = _TASKS.where(_among(transaction, form_id, Standing.WAITING)).order_by(*_IN_TURN).limit(1)
    for assignee in dict.fromkeys([person, None]):
        if found := _read(transaction, waiting.filter_by(assignee=assignee)):
            return found[0]
    return None


def next_drawn_for(transaction: Transaction, form_id: int, person: str | None) -> Task | None:
    """The sample goes in the order in which it was drawn, so that any first part of it is a random one."""
    query = _TASKS.where(tasks.c.drawn.is_not(None), _among(transaction, form_id, Standing.WAITING), _is_for(person))
    return next(iter(_read(transaction, query.order_by(tasks.c.drawn).limit(1))), None)


def untouched_ids(transaction: Transaction, form_id: int) -> list[int]:
    """Return the ids of the waiting tasks that nobody has ever claimed, in their turn."""
    query = sa.select(tasks.c.id).where(_among(transaction, form_id, Standing.WAITING), tasks.c.draft_id.is_(None))
    return list(transaction.scalars(query.order_by(*_IN_TURN)))


def exists(transaction: Transaction, form_id: int) -> bool:
    """Tell whether the form has a task of any standing."""
    query = sa.select(tasks.c.id).where(tasks.c.form_id == form_id, *_published(transaction, form_id))
    return transaction.scalar(query.limit(1)) is not None


def count(transaction: Transaction, form_id: int, standing: Standing, words: str = "") -> int:
    among = _among(transaction, form_id, standing)
    return transaction.scalar(sa.select(sa.func.count()).where(among, *_having(transaction, words))) or 0


def count_for(transaction: Transaction, form_id: int, person: str | None) -> int:
    """Count the waiting tasks that this person may take."""
    waiting = _among(transaction, form_id, Standing.WAITING)
    return transaction.scalar(sa.select(sa.func.count()).where(waiting, _is_for(person))) or 0


def change(transaction: Transaction, task_id: int, **columns: object) -> None:
    transaction.execute(tasks.update().filter_by(id=task_id).values(columns))


def change_held(transaction: Transaction, task_id: int, draft_id: str, **columns: object) -> bool:
    """Change a task only if it is open and this draft holds it. Tell whether it was."""
    held = tasks.update().filter_by(id=task_id, done=False, draft_id=draft_id).where(tasks.c.claimed_until.is_not(None))
    return transaction.execute(held.values(columns)).rowcount > 0


def change_all(
    transaction: Transaction, form_id: int, standing: Standing, task_ids: Collection[int], **columns: object
) -> int:
    """Change those of the tasks that still have this standing, and return how many that were."""
    update = tasks.update().where(tasks.c.id.in_(task_ids), _among(transaction, form_id, standing))
    return transaction.execute(update.values(columns)).rowcount


def release_from_others(transaction: Transaction, task_ids: Collection[int]) -> None:
    """End the claims of those who hold a task that is assigned to someone else."""
    misplaced = tasks.update().where(tasks.c.id.in_(task_ids), tasks.c.assignee.is_not(None))
    transaction.execute(misplaced.where(tasks.c.holder.is_distinct_from(tasks.c.assignee)).values(claimed_until=None))


def store_ranks(transaction: Transaction, ranks: Mapping[int, int]) -> None:
    if ranks:
        rows = [{"task_id": task_id, "rank": rank} for task_id, rank in ranks.items()]
        transaction.execute(tasks.update().where(tasks.c.id == sa.bindparam("task_id")), rows)


def ranked_ids(transaction: Transaction, form_id: int, most: int | None = None) -> list[int]:
    query = sa.select(tasks.c.id).filter_by(form_id=form_id, done=False).where(tasks.c.rank != 0)
    return list(transaction.scalars(query.limit(most)))


def _among(transaction: Transaction, form_id: int, standing: Standing) -> sa.ColumnElement[bool]:
    own = sa.and_(tasks.c.form_id == form_id, *_published(transaction, form_id))
    if standing is Standing.DONE:
        return own & (tasks.c.done == sa.true())
    among = own & (tasks.c.done == sa.false()) & (tasks.c.removed == (standing is Standing.REMOVED))
    if standing is Standing.REMOVED:
        return among
    if standing is Standing.PARKED:
        return among & tasks.c.note.is_not(None)
    is_free = tasks.c.claimed_until.is_(None) | (tasks.c.claimed_until < now())
    return among & tasks.c.note.is_(None) & (is_free if standing is Standing.WAITING else ~is_free)


def _is_for(person: str | None) -> sa.ColumnElement[bool]:
    return tasks.c.assignee.is_(None) | (tasks.c.assignee == person)


def _published(transaction: Transaction, form_id: int) -> list[sa.ColumnElement[bool]]:
    return reservations.published(transaction, form_id, tasks.c.record_id)


def _having(transaction: Transaction, words: str) -> list[sa.ColumnElement[bool]]:
    tests = [searching.mentions(transaction, word) for word in searching.words_of(words)]
    return [sa.exists().where(records.c.id == tasks.c.record_id, *tests)] if tests else []


def _read(transaction: Transaction, query: sa.Select[*tuple[Any, ...]]) -> list[Task]:
    return [Task(**row._asdict()) for row in transaction.execute(query)]
