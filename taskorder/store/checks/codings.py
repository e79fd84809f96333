"""What coding runs filled in, from the records' logs. No correction or undo takes it out of those."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from taskorder.changes.change import Act
from taskorder.forms.answers import Answer
from taskorder.store import bulk, encoding
from taskorder.store.database import Transaction
from taskorder.store.schema import changes, changesets, earlier_versions, records

_ITS_VERSION = (earlier_versions.c.record_id == changes.c.record_id) & (earlier_versions.c.version == changes.c.version)
_OF_RECORDS = (
    sa.select(*changes.c["record_id", "changeset_id", "content"], earlier_versions.c.answers, records.c.answers)
    .select_from(changes.join(records).outerjoin(earlier_versions, _ITS_VERSION))
    .join(changesets, changesets.c.id == changes.c.changeset_id)
    .where(bulk.among(changes.c.record_id), changesets.c.act == Act.CODING)
    .order_by(changes.c.id)
)


class CodedAnswer(NamedTuple):
    answer: Answer
    confidence: float | None
    """None for a run of format 2."""


class Coding(NamedTuple):
    """What one run filled into one record."""

    run_id: int
    answers: dict[int, CodedAnswer]


def of_records(transaction: Transaction, record_ids: Collection[int]) -> dict[int, list[Coding]]:
    """Return each coded record's codings, oldest first."""
    found: dict[int, list[Coding]] = {}
    for row in transaction.execute(_OF_RECORDS, {"wanted": list(record_ids)}):
        record_id, run_id, logged, earlier, latest = list(row)
        afterwards = dict(enumerate(map(encoding.as_answer, latest if earlier is None else earlier)))
        given = afterwards | encoding.as_answers(logged.get("other", {}))
        confidences = logged.get("confidences", {})
        answers = {at: CodedAnswer(given.get(at), confidences.get(str(at))) for at in logged.get("fields", ())}
        found.setdefault(record_id, []).append(Coding(run_id, answers))
    return found
