"""A queue's sample, and the proposals for its whole backlog, which are fixed before anyone answers."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa

from taskorder.changes.blind_checks import Blind
from taskorder.forms.answers import Answer
from taskorder.runtime import plain
from taskorder.store.database import Transaction
from taskorder.store.schema import drafts, proposals, records, samples, tasks
from taskorder.suggesting.backlog.evidence import Basis
from taskorder.suggesting.backlog.proposal import Proposal, Proposals

_WITH_RECORDS = proposals.join(tasks).join(records)


@dataclass(frozen=True, kw_only=True)
class Sample:
    id: int
    basis: Basis
    rungs: list[float]
    size: int
    """How many records have been drawn."""


class Member(NamedTuple):
    """A record of the backlog, as it was when the sample was drawn."""

    task_id: int
    record_version: int
    digest: str
    blanks: int
    proposals: Proposals


class Drawn(NamedTuple):
    place: int
    task_id: int
    record_id: int
    is_open: bool
    is_answered: bool
    """Whether a person has saved it blind. With neither, it was removed, deleted or finished from outside."""


def digest_of(answers: Sequence[Answer | list[int | str]]) -> str:
    given = {field_id: answer for field_id, answer in enumerate(answers) if answer is not None}
    return hashlib.sha256(json.dumps(given).encode()).hexdigest()[:16]


def begin(transaction: Transaction, form_id: int, basis: Basis) -> int:
    """Store a sample that is not open yet, and return its id."""
    row = {"form_id": form_id, "is_open": False, "basis": plain.dump(basis), "rungs": [], "size": 0}
    sample_id: int = transaction.execute(samples.insert().returning(samples.c.id), row).scalar_one()
    return sample_id


def add_proposals(transaction: Transaction, sample_id: int, members: Iterable[Member]) -> None:
    """A task that is gone meanwhile is left out."""
    rows = {
        task_id: {
            "sample_id": sample_id,
            "task_id": task_id,
            "record_version": version,
            "digest": digest,
            "blanks": blanks,
            "answers": [(field_id, proposal.answer, proposal.confidence) for field_id, proposal in own.items()],
        }
        for task_id, version, digest, blanks, own in members
    }
    if standing := transaction.scalars(sa.select(tasks.c.id).where(tasks.c.id.in_(rows))).all():
        transaction.execute(proposals.insert(), [rows[task_id] for task_id in standing])


def open_up(transaction: Transaction, form_id: int, sample: Sample) -> None:
    """Make it the form's sample, in the place of any other."""
    close(transaction, form_id)
    opened = {"is_open": True, "basis": plain.dump(sample.basis), "rungs": sample.rungs}
    transaction.execute(samples.update().filter_by(id=sample.id).values(opened))


def close(transaction: Transaction, form_id: int) -> None:
    transaction.execute(samples.update().filter_by(form_id=form_id).values(is_open=False))
    transaction.execute(tasks.update().filter_by(form_id=form_id).where(tasks.c.drawn.is_not(None)).values(drawn=None))


def drop_closed_piece(transaction: Transaction, form_id: int, most: int) -> bool:
    """Delete some of what closed samples have left, and tell whether there is more."""
    closed = sa.select(samples.c.id).filter_by(form_id=form_id, is_open=False)
    piece = sa.select(*proposals.primary_key).where(proposals.c.sample_id.in_(closed)).limit(most).correlate(None)
    if transaction.execute(proposals.delete().where(sa.tuple_(*proposals.primary_key).in_(piece))).rowcount == most:
        return True
    transaction.execute(samples.delete().filter_by(form_id=form_id, is_open=False))
    return False


def current(transaction: Transaction, form_id: int) -> Sample | None:
    row = transaction.execute(sa.select(samples).filter_by(form_id=form_id, is_open=True)).first()
    return Sample(id=row.id, basis=plain.load(Basis, row.basis), rungs=row.rungs, size=row.size) if row else None


def draw(transaction: Transaction, sample: Sample, task_ids: Sequence[int]) -> None:
    """Add tasks to a sample, in this order."""
    rows = [{"task_id": task_id, "drawn": place} for place, task_id in enumerate(task_ids, sample.size)]
    transaction.execute(tasks.update().where(tasks.c.id == sa.bindparam("task_id")), rows)
    transaction.execute(samples.update().filter_by(id=sample.id).values(size=sample.size + len(rows)))


def drawn(transaction: Transaction, form_id: int) -> list[Drawn]:
    """Return the sample's tasks in the order in which they were drawn."""
    is_saved_blind = (drafts.c.blind == Blind.SAMPLE) & drafts.c.record_id.is_not(None)
    query = (
        sa.select(
            *tasks.c["drawn", "id", "record_id"],
            ~tasks.c.done & ~tasks.c.removed,
            sa.func.coalesce(tasks.c.done & is_saved_blind, sa.false()),
        )
        .select_from(tasks.outerjoin(drafts, drafts.c.id == tasks.c.draft_id))
        .where(tasks.c.form_id == form_id, tasks.c.drawn.is_not(None))
    )
    return [Drawn._make(row) for row in transaction.execute(query.order_by(tasks.c.drawn))]


def rest_of(transaction: Transaction, sample: Sample) -> dict[int, int]:
    """Count the blanks, by task id, of the records that are not drawn or begun, and are as the model read them."""
    later_answers = sa.case((proposals.c.record_version != records.c.version, records.c.answers)).label("later")
    query = (
        sa.select(tasks.c.id, proposals.c.blanks, proposals.c.digest, later_answers)
        .select_from(_WITH_RECORDS)
        .where(proposals.c.sample_id == sample.id, ~tasks.c.done, ~tasks.c.removed)
        .where(tasks.c.draft_id.is_(None), tasks.c.drawn.is_(None))
    )
    rows = transaction.execute(query.order_by(tasks.c.id))
    return {row.id: row.blanks for row in rows if row.later is None or digest_of(row.later) == row.digest}


def members(transaction: Transaction, sample_id: int, task_ids: Collection[int] | None = None) -> dict[int, Member]:
    """Return them by task id, for some tasks or for the whole backlog."""
    query = sa.select(*proposals.c["task_id", "record_version", "digest", "blanks", "answers"]).filter_by(
        sample_id=sample_id
    )
    rows = transaction.execute(query if task_ids is None else query.where(proposals.c.task_id.in_(task_ids)))
    return {
        row.task_id: Member(row.task_id, row.record_version, row.digest, row.blanks, _as_proposals(row.answers))
        for row in rows
    }


def _as_proposals(stored: Iterable[tuple[int, str | list[int], float]]) -> Proposals:
    return {
        field_id: Proposal(answer if isinstance(answer, str) else tuple(answer), confidence, is_likely=True)
        for field_id, answer, confidence in stored
    }
