"""Changesets: the acts that change a form's records, each with who did it and when."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from taskorder.changes.change import Act
from taskorder.changes.changeset import Changeset, ChangesetState, Count, Details
from taskorder.runtime import plain
from taskorder.store.database import Transaction
from taskorder.store.schema import changesets, forms

_ROWS = sa.select(changesets)
_WITH_ID = _ROWS.where(changesets.c.id == sa.bindparam("id"))
_ADD = changesets.insert().returning(changesets.c.id)
_UPDATE = changesets.update().where(changesets.c.id == sa.bindparam("changeset_id"))
_NO_DETAILS = plain.dump(Details())


def add(transaction: Transaction, changeset: Changeset) -> Changeset:
    columns = _columns(changeset)
    del columns["id"]
    return replace(changeset, id=transaction.execute(_ADD, columns).scalar_one())


def update(transaction: Transaction, changeset: Changeset) -> Changeset:
    columns = _columns(changeset)
    transaction.execute(_UPDATE, {"changeset_id": columns.pop("id")} | columns)
    return changeset


def get(transaction: Transaction, changeset_id: int) -> Changeset | None:
    row = transaction.execute(_WITH_ID, {"id": changeset_id}).first()
    return _as_changeset(row) if row else None


def with_ids(transaction: Transaction, ids: Collection[int]) -> dict[int, Changeset]:
    return {row.id: _as_changeset(row) for row in transaction.execute(_ROWS.where(changesets.c.id.in_(ids)))}


def listed(
    transaction: Transaction, form_id: int, acts: Collection[Act], *, author: str | None, most: int, offset: int = 0
) -> list[Changeset]:
    """Return those that changed something, newest first. With an `author`, only theirs."""
    query = _ROWS.filter_by(form_id=form_id, listed=True).where(changesets.c.act.in_(acts))
    query = query if author is None else query.filter_by(author=author)
    return list(
        map(_as_changeset, transaction.execute(query.order_by(changesets.c.id.desc()).limit(most).offset(offset)))
    )


def in_states(transaction: Transaction, form_id: int, states: Collection[ChangesetState]) -> list[Changeset]:
    query = _ROWS.filter_by(form_id=form_id).where(changesets.c.state.in_(states))
    return list(map(_as_changeset, transaction.execute(query.order_by(changesets.c.id))))


def with_new_values(transaction: Transaction, form_id: int) -> list[Changeset]:
    query = _ROWS.filter_by(form_id=form_id).where(sa.cast(changesets.c.details, sa.Text).contains('"new_values"'))
    return list(map(_as_changeset, transaction.execute(query)))


def authors(transaction: Transaction, form_id: int) -> set[str]:
    query = sa.select(changesets.c.author).filter_by(form_id=form_id).where(changesets.c.author.is_not(None))
    return set(transaction.scalars(query.distinct()))


def undone_ids(transaction: Transaction, form_id: int) -> set[int]:
    query = sa.select(changesets.c.id).filter_by(form_id=form_id)
    return set(
        transaction.scalars(query.where(changesets.c.state.in_([ChangesetState.UNDOING, ChangesetState.UNDONE])))
    )


def latest_id(transaction: Transaction, form_id: int, act: Act) -> int:
    return transaction.scalar(sa.select(sa.func.max(changesets.c.id)).filter_by(form_id=form_id, act=act)) or 0


def of_file(transaction: Transaction, digest: str, act: Act) -> dict[int, Changeset]:
    """Return, by form id, the imports of a file that stand."""
    query = _ROWS.filter_by(digest=digest, act=act).where(
        changesets.c.state.in_([ChangesetState.APPLYING, ChangesetState.DONE])
    )
    visible = query.join(forms, forms.c.id == changesets.c.form_id).where(~forms.c.hidden)
    return {row.form_id: _as_changeset(row) for row in transaction.execute(visible.order_by(changesets.c.form_id))}


def _columns(changeset: Changeset) -> dict[str, Any]:
    details = {name: part for name, part in plain.dump(changeset.details).items() if part != _NO_DETAILS[name]}
    return vars(changeset) | {"counts": dict(+changeset.counts), "details": details}


def _as_changeset(row: sa.Row[Any]) -> Changeset:
    parsed: dict[str, Any] = {
        "act": Act(row.act),
        "state": ChangesetState(row.state),
        "counts": Counter({Count(name): count for name, count in row.counts.items()}),
        "details": plain.load(Details, row.details),
    }
    return Changeset(**row._asdict() | parsed)
