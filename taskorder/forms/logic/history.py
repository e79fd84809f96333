"""A form's conditions and checks, held against whole records."""

from collections.abc import Sequence

import numpy as np

from taskorder.errors import quoted
from taskorder.forms.form import Form
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Cell, Records, as_answer
from taskorder.runtime.arrays import Bools


def scope_of_row(form: Form, row: Sequence[Cell], *, blanks_are_open: bool = False) -> Scope:
    """In a row, an id beyond its list stands for a value that is not on it."""
    answers = {
        field.id: [field.values[at] if at < len(field.values) else "?" for at in cell]
        if isinstance(cell, tuple)
        else cell
        for field, cell in zip(form.fields, row, strict=False)
        if cell is not None
    }
    return Scope(form, answers) if blanks_are_open else Scope.finished(form, answers)


def closed_cells(records: Records) -> Bools:
    """(records, all fields) Whether a field does not apply. Records that agree on what is read are judged once."""
    form = records.form
    closed = np.zeros((len(records), len(form.fields)), bool)
    conditional = [field for field in form.fields if field.condition]
    for field in conditional:
        judge = _Judge(form, field.id)
        rows = list(zip(*(records.columns[each] for each in judge.read), strict=True)) or [()] * len(records)
        verdicts = {cells: judge.is_closed(cells) for cells in set(rows)}
        closed[:, field.id] = list(map(verdicts.__getitem__, rows))
    return closed


class _Judge:
    """One field's condition, with just the fields that it rests on."""

    def __init__(self, form: Form, field_id: int) -> None:
        self._form = form
        self._field_id = field_id
        involved = {field_id}
        for each in reversed(form.dependencies.order):
            if each in involved:
                involved |= form.dependencies.reads[each]
        self._involved = [each for each in form.dependencies.order if each in involved]
        self.read = self._involved[:-1]

    def is_closed(self, cells: Sequence[Cell]) -> bool:
        answers = {at: as_answer(self._form.fields[at], cell) for at, cell in zip(self.read, cells, strict=True)}
        return self._field_id in Scope(self._form, answers, self._involved).closed


def without_closed(records: Records, *, only_blanks: bool = False) -> Records:
    """Return the records with each cell that does not apply as not answered."""
    columns = []
    for column, closed in zip(records.columns, closed_cells(records).T, strict=True):
        dropped = closed & ~column.astype(bool) if only_blanks else closed
        columns.append(np.where(dropped, np.array(None), column) if dropped.any() else column)
    return Records(records.form, tuple(columns), records.notes, records.arrivals)


def notes_on_breaches(records: Records, field_ids: Sequence[int] | None = None) -> list[str]:
    """Say where records have an answer that does not apply, or one that fails a check."""
    form = records.form
    if not form.has_logic or not len(records):
        return []
    given = np.array([column.astype(bool) for column in records.columns]).T
    if field_ids is not None:
        given &= np.isin(np.arange(len(form.fields)), field_ids)
    stray = given & closed_cells(records)
    failed = np.zeros_like(stray)
    checked = [field for field in form.fields if field.checks and given[:, field.id].any()]
    for at, row in enumerate(records.rows() if checked else ()):
        scope = scope_of_row(form, row)
        for field in checked:
            failed[at, field.id] = bool(row[field.id]) and scope.complaint(field) is not None
    findings = {
        "answer a field that does not apply to them. Those answers are kept, but not learned from": stray,
        "have an answer that fails a check. Those answers are kept": failed,
    }
    return [
        f"{cells.any(axis=1).sum():,} of the records {finding}."
        f" The fields are {quoted(form.fields[at].name for at in np.flatnonzero(cells.any(axis=0)))}."
        for finding, cells in findings.items()
        if cells.any()
    ]
