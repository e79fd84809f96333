"""Which fields do not apply, for whole columns of answers at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.forms.logic.scope import Scope
from taskorder.runtime.arrays import Bools


def inapplicable_cells(form: Form, columns: Sequence[NDArray[np.object_]]) -> Bools:
    """(records, all fields) Whether a field does not apply. Records that agree on what is read are judged once."""
    count = len(columns[0])
    closed = np.zeros((count, len(form.fields)), bool)
    conditional = [field for field in form.fields if field.logic.condition]
    for field in conditional:
        judge = _Judge(form, field.id)
        rows = list(zip(*(columns[field_id] for field_id in judge.read), strict=True)) or [()] * count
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

    def is_closed(self, cells: Sequence[Answer]) -> bool:
        answers = dict(zip(self.read, cells, strict=True))
        return self._field_id in Scope(self._form, answers, self._involved).closed
