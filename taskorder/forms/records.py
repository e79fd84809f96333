"""Records with their form, and ways to split them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from taskorder.forms.answers import Answer, Shown
from taskorder.forms.clues import clue_fields, clues_of
from taskorder.forms.date_formats import certain_format
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.applicability import inapplicable_cells
from taskorder.runtime.arrays import Ints

Column: TypeAlias = NDArray[np.object_]


class Opening(NamedTuple):
    """What is known of a record before its first choice is made."""

    text: str
    moment: datetime | None = None
    clues: tuple[str, ...] = ()
    """What its numbers and further dates say."""
    original: str = ""
    """Where `text` is a variation that tests a word's effect, the real text. A sentence encoder reads that instead."""


def as_column(cells: Iterable[Answer]) -> Column:
    return np.fromiter(cells, dtype=object)


def joined_text(fields: Sequence[Field], cells: Iterable[Answer]) -> str:
    """What a model reads of one record, given the form's evidence fields and their cells."""
    return "\n".join(field.text_of(cell) for field, cell in zip(fields, cells, strict=True) if isinstance(cell, str))


def opening_of_row(form: Form, row: Sequence[Answer]) -> Opening:
    """`row` has a cell for each field."""
    date = form.date_field
    written = row[date.id] if date else None
    moment = date.calendar.moment(written) if date and isinstance(written, str) else None
    further = clue_fields(form)
    clues = clues_of(further, [row[field.id] for field in further], moment)
    return Opening(joined_text(form.evidence_fields, (row[field.id] for field in form.evidence_fields)), moment, clues)


def used_ids(column: Column) -> set[int]:
    """Find the listed values that a choice field's answers have."""
    return {value for answer in set(column) for value in answer or () if not isinstance(value, str)}


def renumbered(column: Column, new_ids: dict[int, int]) -> Column:
    """A choice field's cells with some of their ids replaced."""
    if not new_ids:
        return column
    cells = {cell: cell and tuple(dict.fromkeys(new_ids.get(old, old) for old in cell)) for cell in set(column)}
    return as_column(map(cells.__getitem__, column))


def _shown(field: Field, column: Column) -> Iterator[Shown]:
    if not field.is_choice:
        return iter(column)
    names = {answer: field.show(answer) for answer in set(column)}
    return (None if answer is None else list(names[answer] or ()) for answer in column)


def _brought_up_to_date(field: Field, column: Column) -> Column:
    if not (field.is_choice or field.choices.values):  # it never was a list, and long texts are slow to hash
        return column
    changed = {stored: now for stored in set(column) if (now := field.current(stored)) is not stored}
    return as_column(changed.get(stored, stored) for stored in column) if changed else column


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    form: Form
    columns: tuple[Column, ...]
    """One column of answers for each field of the form. A value that is only a label is not learned."""
    notes: tuple[str, ...] = ()
    """What reading the file skipped, merged or assumed."""
    sequence: Ints | None = None
    """Numbers that rise with time, where only the order in which the records came is known."""

    @classmethod
    def from_rows(cls, form: Form, rows: Sequence[Sequence[Answer]]) -> "Records":
        """Rows as they were stored: values may have been merged since, and fields added or changed."""
        columns = [as_column(row[field.id] if field.id < len(row) else None for row in rows) for field in form.fields]
        return cls(form, tuple(_brought_up_to_date(field, columns[field.id]) for field in form.fields))

    def __len__(self) -> int:
        return len(self.columns[0])

    def __repr__(self) -> str:
        return f"<{len(self):,} records of {self.form.name!r}>"

    def rows(self) -> Iterator[tuple[Answer, ...]]:
        return zip(*self.columns, strict=True)

    def answers(self) -> Iterator[dict[str, Shown]]:
        """Each record by the names of its fields and values."""
        names = [field.name for field in self.form.fields]
        for row in zip(*map(_shown, self.form.fields, self.columns), strict=True):
            yield dict(zip(names, row, strict=True))

    def value_ids(self, field: Field) -> Column:
        """Return a choice field's column with only its listed values, for code that counts by id."""
        listed = {answer: field.choices.ids_in(answer) for answer in set(self.columns[field.id])}
        return as_column(map(listed.__getitem__, self.columns[field.id]))

    def applicable(self) -> "Records":
        """The records as they are learned from and scored: what does not apply is not answered."""
        return self._applicable if any(field.logic.condition for field in self.form.fields) else self

    @cached_property
    def _applicable(self) -> "Records":
        return self.without_inapplicable()

    def without_inapplicable(self, *, only_blanks: bool = False) -> "Records":
        """Return the records with each answer that does not apply as not answered."""
        columns = []
        for column, closed in zip(self.columns, inapplicable_cells(self.form, self.columns).T, strict=True):
            dropped = closed & ~column.astype(bool) if only_blanks else closed
            columns.append(np.where(dropped, np.array(None), column) if dropped.any() else column)
        return replace(self, columns=tuple(columns))

    def texts(self) -> list[str]:
        fields = self.form.evidence_fields
        columns = [self.columns[field.id] for field in fields]
        return [joined_text(fields, cells) for cells in zip(*columns, strict=True)] if columns else [""] * len(self)

    @cached_property
    def moments(self) -> list[datetime | None]:
        """Each record's time: by its date or, failing that, by the order in which the records came."""
        if (field := self.form.date_field or self._date_field_by_cells()) is None:
            if self.sequence is None:
                return [None] * len(self)
            return [datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=int(each)) for each in self.sequence]
        parsed = {cell: field.calendar.moment(cell or "") for cell in set(self.columns[field.id])}
        return [parsed[cell] for cell in self.columns[field.id]]

    def dated_by(self) -> str | None:
        """Return the name of the field whose dates order the records, if any does."""
        field = self.form.date_field or self._date_field_by_cells()
        return field.name if field and self.oldest_first() is not None else None

    def _date_field_by_cells(self) -> Field | None:
        """A date field whose format the form does not state, but whose cells leave no doubt."""
        for field in self.form.fields:
            may_date = field.kind is Kind.DATE and self.form.is_known_at_start(field)
            if may_date and (date_format := certain_format(self.columns[field.id])):
                return field.with_calendar(date_format=date_format)
        return None

    def openings(self) -> list[Opening]:
        further = clue_fields(self.form)
        if not further:
            return list(map(Opening, self.texts(), self.moments))
        rows = zip(*(self.columns[field.id] for field in further), strict=True)
        moments = self.moments if self.form.date_field else [None] * len(self)
        clues = (clues_of(further, cells, moment) for cells, moment in zip(rows, moments, strict=True))
        return list(map(Opening, self.texts(), self.moments, clues))

    def take(self, positions: Ints) -> "Records":
        sequence = None if self.sequence is None else self.sequence[positions]
        return Records(self.form, tuple(column[positions] for column in self.columns), (), sequence)

    def under(self, form: Form) -> "Records":
        """These records in another form's fields, matched by name. Values that it lacks are added to its lists.

        They go at the end, where callers look for them. So does one that has lapsed, which gets a second id.
        """
        own, columns = {field.name: field for field in self.form.fields}, []
        for field in form.fields:
            source = own.get(field.name)
            if source is None or source.is_choice != field.is_choice:
                columns.append(as_column([None] * len(self)))
                continue
            column, new_ids, added = self.columns[source.id], {}, list[str]()
            for old_id in sorted(used_ids(column) if field.is_choice else ()):
                if (new_id := field.choices.value_id(source.choices.values[old_id])) is None:
                    new_id = len(field.choices.values) + len(added)
                    added.append(source.choices.values[old_id])
                new_ids[old_id] = new_id
            form = form.with_field(field.with_choices(values=(*field.choices.values, *added)))
            columns.append(renumbered(column, new_ids))
        return Records(form, tuple(columns), self.notes)

    def oldest_first(self) -> Ints | None:
        """Positions by date, undated records first. None unless most records have a date, and those differ."""
        seconds = np.array([moment.timestamp() if moment else -np.inf for moment in self.moments])
        dated = seconds[np.isfinite(seconds)]
        return np.argsort(seconds, kind="stable") if len(dated) > len(self) / 2 and np.ptp(dated) else None

    def split_positions(self, held_out: int, seed: int) -> tuple[Ints, Ints]:
        """Of the rest, and of `held_out` records: the latest where there is a date, else a seeded sample."""
        positions = self.oldest_first()
        if positions is None:
            positions = np.random.default_rng(seed).permutation(len(self))
        return positions[: len(self) - held_out], positions[len(self) - held_out :]

    def split(self, held_out: int, seed: int) -> tuple["Records", "Records"]:
        rest, held = self.split_positions(held_out, seed)
        return self.take(rest), self.take(held)
