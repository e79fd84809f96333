"""A promise that holds whatever the model thinks: where the last five records with the very same text agree on a field,
that answer comes first and is ticked. Records from before the training count too, so retraining does not undo it.
"""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.forms.spelling import value_key
from taskorder.models.archive import Parts, nested, sparse_from, sparse_parts, within
from taskorder.models.layout import Layout
from taskorder.runtime.arrays import Ints, Sparse
from taskorder.suggesting.memory import LONGEST_TEXT

HABIT_AFTER = 5
HABIT_HOLDS = (HABIT_AFTER + 1) / (HABIT_AFTER + 2)  # Laplace's rule of succession
NO_TEXT = 0
_LATEST_RECORDS = 20_000


def text_key(text: str) -> int:
    """The same for texts that differ only in case and spacing."""
    folded = value_key(text[:LONGEST_TEXT]).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(folded, digest_size=7).digest()) if folded else NO_TEXT


@dataclass(frozen=True, eq=False)
class PastAnswers:
    """Of the latest training records, the last few with each text. They are sorted by text, and then oldest first."""

    layout: Layout
    keys: Ints
    answers: Sparse

    @classmethod
    def of(cls, records: Records) -> "PastAnswers":
        recent = records.take(np.arange(len(records))[-_LATEST_RECORDS:])
        keys = np.array([text_key(text) for text in recent.texts()], np.int64)
        later: Counter[int] = Counter()
        kept = []
        for row, key in reversed(list(enumerate(keys.tolist()))):
            later[key] += 1
            if key != NO_TEXT and later[key] <= HABIT_AFTER:
                kept.append((key, row))
        rows = np.array([row for _, row in sorted(kept)], int)
        layout = Layout.of(records.form)
        return cls(layout, keys[rows], layout.encode(recent.take(rows)))

    def rows_with(self, key: int) -> range:
        return range(*self.keys.searchsorted([key, key + 1]))

    def cells(self, row: int) -> dict[int, Answer]:
        """By field id."""
        layout = self.layout
        columns = self.answers.indices[self.answers.indptr[row] : self.answers.indptr[row + 1]]
        values = columns[layout.is_value[columns]]
        return {
            int(layout.field_ids[field]): tuple((values[layout.owner[values] == field] - layout.edges[field]).tolist())
            for field in set(layout.owner[columns].tolist())
        }

    def to_parts(self) -> Parts:
        return self.layout.to_parts() | {"keys": self.keys} | nested("answers", sparse_parts(self.answers))

    @classmethod
    def from_parts(cls, parts: Parts) -> "PastAnswers":
        return cls(Layout.from_parts(parts), parts["keys"], sparse_from(within("answers", parts)))


def habits_of(
    form: Form, key: int, past: PastAnswers | None, since: Sequence[Sequence[Answer]]
) -> dict[int, list[int]]:
    """By field id, the values that the last records with a text agree on. `since` has those after the training."""
    earlier = past.rows_with(key) if past else range(0)
    if key == NO_TEXT or len(earlier) + len(since) < HABIT_AFTER:
        return {}
    rows = [past.cells(row) for row in earlier] if past else []
    rows += [dict(enumerate(cells)) for cells in since[-HABIT_AFTER:]]
    habits = {}
    for field in form.choice_fields:
        listed = (field.choices.ids_in(field.current(row.get(field.id))) for row in rows[-HABIT_AFTER:])
        answers = [set(value_ids) for value_ids in listed if value_ids is not None]
        if answers and answers.count(answers[0]) == HABIT_AFTER:
            habits[field.id] = sorted(answers[0])
    return habits
