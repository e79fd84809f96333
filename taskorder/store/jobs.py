"""The state of long work. There is one row for each key: a new run takes the last one's place."""

from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa

from taskorder.store.database import Database, Transaction
from taskorder.store.schema import jobs, now
from taskorder.team.job import Job, State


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


def beat(database: Database, key: str, run: str) -> None:
    """Show that a run is alive, without the write lock. SQLite cannot be written so, and a file's time stands in."""
    if file := _heartbeat_file(database, run):
        with suppress(OSError):
            file.touch(mode=0o600)
    else:
        with database.writing_out_of_turn() as transaction:
            update(transaction, key, run, heard_at=now())


def last_beat(database: Database, job: Job) -> datetime:
    if file := _heartbeat_file(database, job.run):
        with suppress(OSError):
            return max(job.heard_at, datetime.fromtimestamp(file.stat().st_mtime, UTC))
    return job.heard_at


def stop_beating(database: Database, run: str) -> None:
    if file := _heartbeat_file(database, run):
        with suppress(OSError):
            file.unlink()


def _heartbeat_file(database: Database, run: str) -> Path | None:
    return Path(f"{database.file}.job-{run}") if database.file else None
