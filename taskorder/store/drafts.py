"""Drafts. A draft's content is its log of answers, in which the last one for each field stands."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any, TypeAlias

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.schema import answers, drafts, now

Chosen: TypeAlias = str | list[int | str] | None
"""Text, or values: listed ones by id, and new ones by label until the record is saved."""


@dataclass(frozen=True)
class DraftRow:
    id: str
    form_id: int
    model_id: int | None
    field_order: list[int]
    author: str | None = None
    unaided: bool = False
    example_id: int | None = None
    queue_id: int | None = None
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
    transaction.execute(answers.insert(), vars(answer) | {"draft_id": draft.id, "number": draft.revision + 1})
    return change(transaction, draft, revision=draft.revision + 1)


def append_given(transaction: Transaction, draft: DraftRow, given: Mapping[int, Chosen]) -> DraftRow:
    """Log answers that came from elsewhere than the person at the page."""
    for field_id, chosen in given.items():
        draft = append(transaction, draft, AnswerRow(f"given-{draft.revision}", field_id, chosen))
    return draft


def standing_answers(transaction: Transaction, draft_id: str) -> dict[int, Chosen]:
    """By field id, in the order in which they were given."""
    log = sa.select(answers.c.field_id, answers.c.chosen).filter_by(draft_id=draft_id).order_by(answers.c.number)
    standing: dict[int, Chosen] = {}
    for field_id, chosen in transaction.execute(log):
        standing.pop(field_id, None)
        standing[field_id] = chosen
    return standing


def change(transaction: Transaction, draft: DraftRow, **changes: Any) -> DraftRow:
    transaction.execute(drafts.update().filter_by(id=draft.id).values(changes))
    return replace(draft, **changes)


def discard_unsaved(transaction: Transaction, draft: DraftRow) -> None:
    transaction.execute(answers.delete().where(answers.c.draft_id == draft.id, answers.c.number > draft.saved_revision))
    # Revisions only rise, so a tab that saw the discarded answers cannot save other ones unseen.
    change(transaction, draft, revision=draft.revision + 1, saved_revision=draft.revision + 1)


def unsaved(transaction: Transaction, form_id: int) -> list[DraftRow]:
    """Latest first."""
    query = sa.select(drafts).where(drafts.c.form_id == form_id, drafts.c.revision > drafts.c.saved_revision)
    return [DraftRow(**row._asdict()) for row in transaction.execute(query.order_by(drafts.c.changed_at.desc()))]


def last_record_by(transaction: Transaction, form_id: int, author: str | None) -> int | None:
    query = sa.select(sa.func.max(drafts.c.record_id)).where(drafts.c.form_id == form_id, drafts.c.author == author)
    record_id: int | None = transaction.scalar(query)
    return record_id
