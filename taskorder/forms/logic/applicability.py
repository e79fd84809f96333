"""Which fields do not apply, and which values a filter turns down, for whole columns of answers at once."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.logic.scope import Scope
from taskorder.forms.logic.syntax import references
from taskorder.runtime.arrays import Bools


def inapplicable_cells(form: Form, columns: Sequence[NDArray[np.object_]]) -> Bools:
    """(records, all fields) Whether a field does not apply. Records that agree on what is read are judged once."""
    count = len(columns[0])
    closed = np.zeros((count, len(form.fields)), bool)
    conditional = [field for field in form.fields if field.logic.condition]
    for field in conditional:
        judge = _Judge(form, _with_grounds(form, form.dependencies.reads[field.id]), [field.id])
        rows = judge.rows(columns)
        verdicts = {cells: field.id in judge.scope(cells).closed for cells in set(rows)}
        closed[:, field.id] = list(map(verdicts.__getitem__, rows))
    return closed


def filtered_cells(form: Form, field: Field, columns: Sequence[NDArray[np.object_]]) -> Bools:
    """(records, values) Whether a list's filter turns a value down."""
    judge = _Judge(form, filtered_by(form, field))
    rows = judge.rows(columns)
    values = np.arange(len(field.choices.values))
    verdicts = {cells: np.isin(values, list(judge.scope(cells).filtered_out(field))) for cells in set(rows)}
    return np.array(list(map(verdicts.__getitem__, rows)), bool).reshape(len(rows), len(values))


def filtered_by(form: Form, field: Field) -> list[int]:
    """List the ids of the fields that a list's filter rests on, however indirectly."""
    return _with_grounds(form, {form.field(name).id for name in references(field.logic.choice_filter)} - {field.id})


def _with_grounds(form: Form, field_ids: Collection[int]) -> list[int]:
    involved = set(field_ids)
    for field_id in reversed(form.dependencies.order):
        if field_id in involved:
            involved |= form.dependencies.reads[field_id]
    return [field_id for field_id in form.dependencies.order if field_id in involved]


class _Judge:
    """Makes scopes of just the fields that something rests on."""

    def __init__(self, form: Form, read: list[int], judged: Sequence[int] = ()) -> None:
        self._form = form
        self._read = read
        self._involved = [*read, *judged]

    def rows(self, columns: Sequence[NDArray[np.object_]]) -> list[tuple[Answer, ...]]:
        return list(zip(*(columns[field_id] for field_id in self._read), strict=True)) or [()] * len(columns[0])

    def scope(self, cells: Sequence[Answer]) -> Scope:
        return Scope(self._form, dict(zip(self._read, cells, strict=True)), self._involved)
