"""The state of long work. There is one row for each key: a new run takes the last one's place."""

from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.schema import jobs, now


class State(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"
    """Its process ended for a reason outside the work itself, so it is worth running again."""


@dataclass(frozen=True)
class Job:
    key: str
    run: str
    state: State
    progress: float
    message: str
    result: Any
    heard_at: datetime


def get(transaction: Transaction, key: str) -> Job | None:
    row = transaction.execute(sa.select(jobs).filter_by(key=key)).first()
    if row is None:
        return None
    return Job(row.key, row.run, State(row.state), row.progress, row.message, row.result, row.heard_at)


def begin(transaction: Transaction, key: str, run: str) -> Job:
    job = Job(key, run, State.RUNNING, 0.0, "Starting", None, now())
    forget(transaction, key)
    transaction.execute(jobs.insert(), asdict(job))
    return job


def forget(transaction: Transaction, key: str) -> None:
    transaction.execute(jobs.delete().filter_by(key=key))


def forget_form(transaction: Transaction, form_id: int) -> None:
    """A form's jobs have keys that go on with its id after the first colon."""
    keys = [key for key in transaction.scalars(sa.select(jobs.c.key)) if key.split(":")[1:2] == [str(form_id)]]
    transaction.execute(jobs.delete().where(jobs.c.key.in_(keys)))


def update(transaction: Transaction, key: str, run: str, **changes: object) -> bool:
    """Change a run that is still going. False if it has ended, or another has taken its place."""
    running = jobs.update().filter_by(key=key, run=run, state=State.RUNNING)
    return transaction.execute(running.values(changes)).rowcount > 0
