"""Records with their form, and ways to split them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from taskorder.arrays import Ints
from taskorder.form import Field, Form

Cell: TypeAlias = str | tuple[int, ...] | None
"""Typed text, or the ids of chosen values. An empty one is the answer "none"; None is not answered."""

Answer: TypeAlias = str | list[str] | None
"""A cell as people see it, with values by name."""

Column: TypeAlias = NDArray[np.object_]


def as_answer(field: Field, cell: Cell) -> Answer:
    return [field.values[value_id] for value_id in cell] if isinstance(cell, tuple) else cell


def as_column(cells: Iterable[Cell]) -> Column:
    return np.fromiter(cells, dtype=object)


def joined_text(cells: Iterable[Cell | Answer]) -> str:
    """What a model reads of one record, given the cells of the form's evidence fields."""
    return "\n".join(cell for cell in cells if isinstance(cell, str))


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    form: Form
    columns: tuple[Column, ...]
    """One column of cells for each field of the form."""
    notes: tuple[str, ...] = ()
    """What reading the file skipped, merged or assumed."""

    @classmethod
    def from_rows(cls, form: Form, rows: Sequence[Sequence[Cell]]) -> "Records":
        return cls(form, tuple(as_column(row[field.id] for row in rows) for field in form.fields))

    def __len__(self) -> int:
        return len(self.columns[0])

    def __repr__(self) -> str:
        return f"<{len(self):,} records of {self.form.name!r}>"

    def rows(self) -> Iterator[tuple[Cell, ...]]:
        return zip(*self.columns, strict=True)

    def answers(self) -> Iterator[dict[str, Answer]]:
        """Each record by the names of its fields and values."""
        for row in self.rows():
            yield {field.name: as_answer(field, row[field.id]) for field in self.form.fields}

    def texts(self) -> list[str]:
        columns = [self.columns[field.id] for field in self.form.evidence_fields]
        return [joined_text(cells) for cells in zip(*columns, strict=True)] if columns else [""] * len(self)

    def take(self, positions: Ints) -> "Records":
        return Records(self.form, tuple(column[positions] for column in self.columns))

    def oldest_first(self) -> Ints | None:
        """Positions by the first date field that most records have, undated records first. None without one."""
        import pandas as pd  # slow to load, and not needed to fill a record

        for field in self.form.fields:
            if field.date_format:
                dates = pd.to_datetime(self.columns[field.id], format=field.date_format, errors="coerce", utc=True)
                if dates.notna().mean() > 0.5 and dates.nunique() > 1:
                    return np.argsort(dates.asi8, kind="stable")
        return None

    def split(self, held_out: int, seed: int) -> tuple["Records", "Records"]:
        """The rest, and `held_out` records: the latest where there is a date, else a seeded sample."""
        positions = self.oldest_first()
        if positions is None:
            positions = np.random.default_rng(seed).permutation(len(self))
        cut = len(self) - held_out
        return self.take(positions[:cut]), self.take(positions[cut:])
