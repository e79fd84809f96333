"""Drafts. A draft's content is its log of answers."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from taskorder.changes.blind_checks import Blind
from taskorder.changes.content import TestedStep
from taskorder.forms.answers import Answer
from taskorder.store.database import Transaction
from taskorder.store.encoding import as_answer
from taskorder.store.schema import answers, drafts, now


@dataclass(frozen=True, kw_only=True)
class DraftRow:
    id: str
    form_id: int
    model_id: int | None
    field_order: list[int]
    author: str | None = None
    blind: Blind | None = None
    recheck_id: int | None = None
    example_id: int | None = None
    task_id: int | None = None
    revision: int = 0
    saved_revision: int = 0
    record_id: int | None = None
    record_version: int | None = None
    changed_at: datetime = field(default_factory=now)

    @property
    def is_closed(self) -> bool:
        """Whether it was saved, or is a correction that was discarded."""
        return self.record_id is not None and 0 < self.revision == self.saved_revision


@dataclass(frozen=True, kw_only=True)
class AnswerRow:
    token: str
    field_id: int
    chosen: Answer
    offered: list[tuple[int, float]] = field(default_factory=list)
    preselected: list[int] | list[str] = field(default_factory=list)
    """The ids of the ticked values, or the text that stood in a typed field's box."""
    seconds: float | None = None
    replaces: Answer = None
    confidence: float | None = None
    check_weight: float | None = None
    passed: bool = False
    keys: int | None = None


# Every answer runs these, and building a query takes longer than running it.
_DRAFT = sa.select(drafts).where(drafts.c.id == sa.bindparam("id"))
_CHANGE = drafts.update().where(drafts.c.id == sa.bindparam("draft_id"))
_TOKENS = sa.select(answers.c.token).where(answers.c.draft_id.in_(sa.bindparam("ids", expanding=True)))
_LOG = (
    sa.select(answers.c.number, *(answers.c[name] for name in AnswerRow.__annotations__))
    .where(answers.c.draft_id == sa.bindparam("id"))
    .order_by(answers.c.number)
)


def get(transaction: Transaction, draft_id: str) -> DraftRow | None:
    row = transaction.execute(_DRAFT, {"id": draft_id}).first()
    return _as_draft(row) if row else None


def append(transaction: Transaction, draft: DraftRow, new: Sequence[AnswerRow]) -> DraftRow:
    """Log answers. A draft is stored with its first ones."""
    if not new:
        return draft
    if not draft.revision:
        _add(transaction, draft)
    numbered = enumerate(new, draft.revision + 1)
    transaction.execute(answers.insert(), [vars(each) | {"draft_id": draft.id, "number": at} for at, each in numbered])
    return change(transaction, draft, revision=draft.revision + len(new))


def begin_with(transaction: Transaction, draft: DraftRow, given: Sequence[AnswerRow]) -> DraftRow:
    """Store a new draft with the answers that it comes with. Discarding it leaves those."""
    _add(transaction, draft)
    return change(transaction, append(transaction, draft, given), saved_revision=len(given))


def tokens(transaction: Transaction, draft_ids: Collection[str]) -> set[str]:
    return set(transaction.scalars(_TOKENS, {"ids": list(draft_ids)}))


def log(transaction: Transaction, draft: DraftRow) -> tuple[list[AnswerRow], list[AnswerRow]]:
    """The answers that are saved or that the draft came with, and those given since. Each has the oldest first."""
    earlier: list[AnswerRow] = []
    unsaved: list[AnswerRow] = []
    for number, *columns in transaction.execute(_LOG, {"id": draft.id}):
        stored = dict(zip(AnswerRow.__annotations__, columns, strict=True))
        stored.update(chosen=as_answer(stored["chosen"]), replaces=as_answer(stored["replaces"]))
        row = AnswerRow(**stored)
        (unsaved if number > draft.saved_revision else earlier).append(row)
    return earlier, unsaved


def first_answered_at(transaction: Transaction, draft: DraftRow) -> datetime:
    """Return when the earliest answer came that is not saved yet."""
    unsaved = (answers.c.draft_id == draft.id) & (answers.c.number > draft.saved_revision)
    query = sa.select(answers.c.answered_at).where(unsaved).order_by(answers.c.number).limit(1)
    return transaction.execute(query).scalar() or now()


def change(transaction: Transaction, draft: DraftRow, **changes: Any) -> DraftRow:
    transaction.execute(_CHANGE, {"draft_id": draft.id, **changes})
    return replace(draft, **changes)


def note_withheld(transaction: Transaction, draft: DraftRow, steps: Iterable[TestedStep]) -> None:
    """Store what a blind draft's person would have been offered."""
    answer = (answers.c.draft_id == draft.id) & (answers.c.field_id == sa.bindparam("field"))
    if rows := [{"field": step.field_id, "preselected": step.preselected} for step in steps]:
        transaction.execute(answers.update().where(answer), rows)


def discard_unsaved(transaction: Transaction, draft: DraftRow) -> None:
    transaction.execute(answers.delete().where(answers.c.draft_id == draft.id, answers.c.number > draft.saved_revision))
    # Revisions only rise, so a tab that saw the discarded answers cannot save other ones unseen.
    change(transaction, draft, revision=draft.revision + 1, saved_revision=draft.revision + 1)


def unsaved(transaction: Transaction, form_id: int) -> list[DraftRow]:
    """Latest first."""
    query = sa.select(drafts).where(drafts.c.form_id == form_id, drafts.c.revision > drafts.c.saved_revision)
    return [_as_draft(row) for row in transaction.execute(query.order_by(drafts.c.changed_at.desc()))]


def last_record_by(transaction: Transaction, form_id: int, author: str | None) -> int | None:
    query = sa.select(sa.func.max(drafts.c.record_id)).where(drafts.c.form_id == form_id, drafts.c.author == author)
    record_id: int | None = transaction.scalar(query)
    return record_id


def _add(transaction: Transaction, draft: DraftRow) -> None:
    if get(transaction, draft.id) is None:
        transaction.execute(drafts.insert(), asdict(draft))


def _as_draft(row: sa.Row[Any]) -> DraftRow:
    columns = row._asdict()
    columns["blind"] = row.blind and Blind(row.blind)
    return DraftRow(**columns)
