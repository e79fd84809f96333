"""A form's conditions and checks, held against whole records."""

from collections.abc import Sequence

import numpy as np

from taskorder.errors import quoted
from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.forms.logic.applicability import inapplicable_cells
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Records


def scope_of_row(form: Form, row: Sequence[Answer], *, blanks_are_open: bool = False) -> Scope:
    answers = {field_id: answer for field_id, answer in enumerate(row) if answer is not None}
    if blanks_are_open:
        return Scope(form, answers)
    return Scope.finished(form, dict(enumerate(row)))


def notes_on_breaches(records: Records, field_ids: Sequence[int] | None = None) -> list[str]:
    """Say where records have an answer that does not apply, or one that fails a check."""
    form = records.form
    if not form.has_logic or not len(records):
        return []
    given = np.array([column.astype(bool) for column in records.columns]).T
    if field_ids is not None:
        given &= np.isin(np.arange(len(form.fields)), field_ids)
    stray = given & inapplicable_cells(form, records.columns)
    failed = np.zeros_like(stray)
    checked = [field for field in form.fields if field.logic.checks and given[:, field.id].any()]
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
