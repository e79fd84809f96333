"""Accounts, their sessions and tokens, and failed sign-ins. Secrets come here only as digests."""

from datetime import datetime

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.schema import credentials, now, people, sign_in_failures, tasks
from taskorder.team.person import Person, Role, Token


def everyone(transaction: Transaction) -> dict[str, Role]:
    return {row.name: Role(row.role) for row in transaction.execute(sa.select(people).order_by(people.c.name))}


def exist(transaction: Transaction) -> bool:
    return transaction.scalar(sa.select(people.c.name).limit(1)) is not None


def add(transaction: Transaction, name: str, role: Role, password_hash: str) -> None:
    transaction.execute(people.insert().values(name=name, role=role, password_hash=password_hash))


def change(transaction: Transaction, name: str, **columns: object) -> None:
    """This also ends the person's sessions."""
    transaction.execute(people.update().filter_by(name=name).values(columns))
    transaction.execute(credentials.delete().filter_by(person=name, label=None))


def remove(transaction: Transaction, name: str) -> None:
    transaction.execute(people.delete().filter_by(name=name))
    transaction.execute(tasks.update().filter_by(assignee=name).values(assignee=None))


def password_hash(transaction: Transaction, name: str) -> str | None:
    found: str | None = transaction.scalar(sa.select(people.c.password_hash).filter_by(name=name))
    return found


def add_credential(transaction: Transaction, digest: str, name: str, label: str | None, until: datetime | None) -> None:
    transaction.execute(credentials.delete().where(credentials.c.expires_at < now()))
    transaction.execute(credentials.insert().values(digest=digest, person=name, label=label, expires_at=until))


# Every request runs this, and building the query takes longer than running it.
_HOLDER = (
    sa.select(people.c.name, people.c.role, credentials.c.expires_at)
    .join_from(people, credentials)
    .where(credentials.c.digest == sa.bindparam("digest"))
)


def holder_of(transaction: Transaction, digest: str) -> Person | None:
    row = transaction.execute(_HOLDER, {"digest": digest}).first()
    return Person(row.name, Role(row.role)) if row and (row.expires_at is None or row.expires_at > now()) else None


def revoke(transaction: Transaction, **matching: str) -> None:
    transaction.execute(credentials.delete().filter_by(**matching))


def tokens(transaction: Transaction) -> list[Token]:
    query = sa.select(*credentials.c["person", "label", "created_at"]).where(credentials.c.label.is_not(None))
    return [Token(*row) for row in transaction.execute(query.order_by(credentials.c.created_at))]


def failures(transaction: Transaction, key: str, since: datetime) -> tuple[int, datetime]:
    """How many in a row, and when the last was. Older ones are forgotten."""
    transaction.execute(sign_in_failures.delete().where(sign_in_failures.c.failed_at < since))
    row = transaction.execute(sa.select(sign_in_failures).filter_by(key=key)).first()
    return (row.failures, row.failed_at) if row else (0, since)


def set_failures(transaction: Transaction, key: str, count: int) -> None:
    transaction.execute(sign_in_failures.delete().filter_by(key=key))
    if count:
        transaction.execute(sign_in_failures.insert().values(key=key, failures=count, failed_at=now()))
