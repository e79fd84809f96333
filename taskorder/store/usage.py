"""What people were offered, what they chose and how long they took, from the log of answers."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import sqlalchemy as sa

from taskorder.changes.blind_checks import Blind
from taskorder.forms.answers import Answer
from taskorder.store.database import Transaction
from taskorder.store.encoding import as_answer
from taskorder.store.schema import answers, drafts, earlier_versions, records


class TimedAnswer(NamedTuple):
    field_id: int
    chosen: Answer
    preselected: list[int] | list[str]
    seconds: float
    keys: int | None
    """None in format 2, which did not count them."""


class Sitting(NamedTuple):
    """The entry of one record, up to its first Save."""

    saved_at: datetime
    blind: Blind | None
    author: str | None
    answers: list[TimedAnswer]


def sittings(transaction: Transaction, form_id: int, most: int) -> Iterator[Sitting]:
    """Of the latest records that were entered on the page. Examples, deleted records and corrections are left out."""
    finishing_version = sa.case((drafts.c.task_id.is_(None), 1), else_=drafts.c.record_version)
    latest = (
        sa.select(*drafts.c["id", "blind", "author", "record_id"], finishing_version.label("version"))
        .where(drafts.c.form_id == form_id, drafts.c.record_id.is_not(None), drafts.c.example_id.is_(None))
        .order_by(drafts.c.record_id.desc())
        .limit(most)
        .subquery()
    )
    first_version = (earlier_versions.c.record_id == records.c.id) & (earlier_versions.c.version == latest.c.version)
    saved_at = sa.func.coalesce(earlier_versions.c.saved_at, records.c.saved_at)
    query = (
        sa.select(
            records.c.id, saved_at, *latest.c["blind", "author"], *(answers.c[name] for name in TimedAnswer._fields)
        )
        .select_from(latest)
        .join(records, records.c.id == latest.c.record_id)
        .outerjoin(earlier_versions, first_version)
        .join(answers, answers.c.draft_id == latest.c.id)
        .where(~records.c.deleted, answers.c.seconds.is_not(None), answers.c.answered_at <= saved_at)
        .order_by(records.c.id, answers.c.number)
    )
    for (_, moment, blind, author), rows in groupby(transaction.execute(query), lambda row: tuple(row[:4])):
        timed = [TimedAnswer(row[4], as_answer(row[5]), *row[6:]) for row in rows]
        yield Sitting(moment, blind and Blind(blind), author, timed)
