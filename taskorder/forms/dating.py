"""Choosing the date that orders a form's records."""

import re
from collections import Counter
from dataclasses import replace

from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.records import Records

_DIGIT = re.compile(r"\d")
_NEARLY_AS_FULL = 0.95  # a blank or two must not put the date of the last change before the record's own


def fullest(records: Records) -> Field | None:
    """Return the date that the most records have, or an earlier one that nearly as many have."""
    fields = records.form.opening_dates
    if len(fields) < 2:
        return next(iter(fields), None)
    counts = [_count_dates(records, fields[0])]
    if counts[0] < _NEARLY_AS_FULL * len(records):
        counts += [_count_dates(records, field) for field in fields[1:]]
    return next(field for field, count in zip(fields, counts, strict=False) if count >= _NEARLY_AS_FULL * max(counts))


def dated_by(form: Form, name: str | None) -> Form:
    """Return the form with this field as the date of its records. With None, the first date is that."""
    return replace(form, fields=tuple(field.with_calendar(dates_records=field.name == name) for field in form.fields))


def named_date(form: Form) -> str | None:
    return next((field.name for field in form.fields if field.calendar.dates_records), None)


def _count_dates(records: Records, field: Field) -> int:
    """Dates have digits, and blanks and such as `n/a` have none."""
    uses = Counter(records.columns[field.id])
    return sum(count for cell, count in uses.items() if cell and _DIGIT.search(cell))
