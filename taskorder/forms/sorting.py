"""The order of a field's answers in a list of records."""

import re

from taskorder.forms import numbers
from taskorder.forms.form import Field, Kind
from taskorder.forms.records import Cell, as_current
from taskorder.forms.value_search import search_key

_DIGITS = re.compile(r"[0-9]+")
_COMPARED_CHARACTERS = 200


def sort_key(field: Field, stored: Cell) -> tuple[bool, float, str]:
    """Dates and numbers go by their size. Anything else goes by the alphabet, in which T-9 comes before T-10."""
    cell = as_current(field, stored) or ""
    if isinstance(cell, tuple):
        cell = " ".join(field.caption(field.merged.get(each, each)) for each in cell)
    size = None
    if field.kind is Kind.DATE and (moment := field.moment(cell)):
        size = moment.timestamp()
    elif field.kind is Kind.NUMBER:
        size = numbers.amount_of(cell)
    padded = _DIGITS.sub(lambda digits: digits[0].zfill(20), search_key(cell[:_COMPARED_CHARACTERS]))
    return size is None, size or 0, padded
