"""Drafts. A draft's content is its log of answers, in which the last one for each field stands."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import TypeAlias

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.schema import answers, drafts, now

Chosen: TypeAlias = str | list[int | str] | None
"""Text, or values: listed ones by id, and new ones by label until the record is saved."""


@dataclass(frozen=True)
class DraftRow:
    id: str
    form_id: int
    model_id: int
    field_order: list[int]
    example_id: int | None = None
    revision: int = 0
    saved_revision: int = 0
    record_id: int | None = None
    record_version: int | None = None
    changed_at: datetime = field(default_factory=now)


@dataclass(frozen=True)
class AnswerRow:
    token: str
    field_id: int
    chosen: Chosen
    offered: list[tuple[int, float]] = field(default_factory=list)
    preselected: list[int] = field(default_factory=list)
    seconds: float | None = None


def get(transaction: Transaction, draft_id: str) -> DraftRow | None:
    row = transaction.execute(sa.select(drafts).filter_by(id=draft_id)).first()
    return DraftRow(**row._asdict()) if row else None


def add(transaction: Transaction, draft: DraftRow) -> None:
    transaction.execute(drafts.insert(), asdict(draft))


def append(transaction: Transaction, draft: DraftRow, answer: AnswerRow) -> DraftRow:
    """Log an answer, unless one with its token is there already."""
    if transaction.scalar(sa.select(answers.c.number).filter_by(draft_id=draft.id, token=answer.token)):
        return draft
    revision = draft.revision + 1
    transaction.execute(answers.insert(), asdict(answer) | {"draft_id": draft.id, "number": revision})
    transaction.execute(drafts.update().filter_by(id=draft.id).values(revision=revision))
    return replace(draft, revision=revision)


def standing_answers(transaction: Transaction, draft_id: str) -> dict[int, Chosen]:
    """By field id."""
    log = sa.select(answers.c.field_id, answers.c.chosen).filter_by(draft_id=draft_id).order_by(answers.c.number)
    return {row.field_id: row.chosen for row in transaction.execute(log)}


def mark_saved(transaction: Transaction, draft: DraftRow, record_id: int, record_version: int) -> None:
    saved = {"saved_revision": draft.revision, "record_id": record_id, "record_version": record_version}
    transaction.execute(drafts.update().filter_by(id=draft.id).values(saved))


def discard_unsaved(transaction: Transaction, draft: DraftRow) -> None:
    transaction.execute(answers.delete().where(answers.c.draft_id == draft.id, answers.c.number > draft.saved_revision))
    # Revisions only rise, so a tab that saw the discarded answers cannot save other ones unseen.
    revision = draft.revision + 1
    transaction.execute(drafts.update().filter_by(id=draft.id).values(revision=revision, saved_revision=revision))


def unsaved(transaction: Transaction, form_id: int) -> list[DraftRow]:
    """Latest first."""
    query = sa.select(drafts).where(drafts.c.form_id == form_id, drafts.c.revision > drafts.c.saved_revision)
    return [DraftRow(**row._asdict()) for row in transaction.execute(query.order_by(drafts.c.changed_at.desc()))]


def mark_example(transaction: Transaction, draft: DraftRow, example_id: int) -> None:
    changes = {"example_id": example_id, "saved_revision": draft.revision}
    transaction.execute(drafts.update().filter_by(id=draft.id).values(changes))
