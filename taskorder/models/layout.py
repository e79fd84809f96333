"""Answers as one sparse matrix.

Each choice field has a block of columns: one for each value, then one for "none". A field that is not
answered has no entry in its block, so the matrix holds all three states of an answer.
Here and in the layers above, `field` is a position among the choice fields.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.models.archive import Parts
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse, keep_entries, row_of_each_entry


@dataclass(frozen=True, eq=False)
class Layout:
    field_ids: Ints
    sizes: Ints
    """How many values each field had at training. Later values are outside the matrix."""
    single: Bools

    @classmethod
    def of(cls, form: Form) -> "Layout":
        fields = form.choice_fields
        return cls(
            field_ids=np.array([field.id for field in fields], int),
            sizes=np.array([len(field.choices.values) for field in fields], int),
            single=np.array([field.kind is Kind.SINGLE for field in fields], bool),
        )

    @classmethod
    def from_parts(cls, parts: Parts) -> "Layout":
        return cls(parts["field_ids"], parts["sizes"], parts["single"])

    def to_parts(self) -> Parts:
        return {"field_ids": self.field_ids, "sizes": self.sizes, "single": self.single}

    def __len__(self) -> int:
        return len(self.field_ids)

    @cached_property
    def edges(self) -> Ints:
        """Where each field's block starts, then where the last one ends."""
        return np.concatenate([[0], np.cumsum(self.sizes + 1)])

    @cached_property
    def owner(self) -> Ints:
        """The field of each column."""
        return np.repeat(np.arange(len(self)), self.sizes + 1)

    @cached_property
    def is_value(self) -> Bools:
        """For each column, whether it is other than a field's "none"."""
        return np.equal(np.diff(self.owner, append=-1), 0)

    @property
    def width(self) -> int:
        return int(self.edges[-1])

    def block(self, field: int) -> slice:
        return slice(int(self.edges[field]), int(self.edges[field + 1]))

    def position(self, field_id: int) -> int:
        return self._positions[field_id]

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {field_id: position for position, field_id in enumerate(self.field_ids.tolist())}

    def encode(self, records: Records) -> Sparse:
        """(records, columns) of ones."""
        rows = list(zip(*(records.columns[field_id] for field_id in self.field_ids), strict=True))
        return self.encode_rows(rows or [()] * len(records))

    def encode_rows(self, rows: Sequence[Sequence[Answer]]) -> Sparse:
        """The same for rows that hold one cell for each choice field."""
        blocks = list(zip(self.edges.tolist(), self.sizes.tolist(), strict=False))
        entries = [_columns_of(row, blocks) for row in rows]
        starts = np.cumsum([0, *map(len, entries)], dtype=np.int32)
        columns = np.fromiter(chain.from_iterable(entries), dtype=np.int32)
        return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(rows), self.width))

    def answered(self, answers: Sparse) -> Bools:
        """(records, fields)"""
        return self.by_field(answers) > 0

    def by_field(self, matrix: Sparse) -> Floats:
        """(records, fields): the sum of each block."""
        cells = row_of_each_entry(matrix) * len(self) + self.owner[matrix.indices]
        records = matrix.shape[0]
        return np.bincount(cells, matrix.data, records * len(self)).reshape(records, len(self)).astype(float)

    def reveal(self, answers: Sparse, known: Bools) -> Sparse:
        """The evidence when just the fields marked in `known` (records, fields) have been asked."""
        return keep_entries(answers, known[row_of_each_entry(answers), self.owner[answers.indices]])


def _columns_of(row: Sequence[Answer], blocks: list[tuple[int, int]]) -> list[int]:
    columns = []
    for cell, (start, size) in zip(row, blocks, strict=True):
        if cell == ():
            columns.append(start + size)
        elif isinstance(cell, tuple):
            for value in cell:
                if not isinstance(value, str) and value < size:
                    columns.append(start + value)
    return columns
