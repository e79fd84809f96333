"""What a record's numbers and further dates say, as terms that a model can learn from."""

import math
from collections.abc import Sequence
from datetime import datetime

from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.numbers import amount_of


def clue_fields(form: Form) -> list[Field]:
    """The numbers that are known at the start, and the dates besides the one that dates the record."""
    known = (field for field in form.fields if form.is_known_at_start(field) and field is not form.date_field)
    return [field for field in known if field.kind in (Kind.NUMBER, Kind.DATE)]


def clues_of(fields: Sequence[Field], cells: Sequence[object], moment: datetime | None) -> tuple[str, ...]:
    """`cells` has one for each of `fields`, and `moment` is the record's own date."""
    clues = []
    for field, cell in zip(fields, cells, strict=True):
        text = cell.strip() if isinstance(cell, str) else ""
        traits = (
            _number_traits(text) if field.kind is Kind.NUMBER else _date_traits(field.calendar.moment(text), moment)
        )
        clues += [f"{field.id} {trait}" for trait in traits]
    return tuple(clues)


def _number_traits(text: str) -> list[str]:
    """
    >>> _number_traits("(1,500.00)")
    ['is -1500', 'negative', 'size 3', 'near -12', 'multiple of 1', 'multiple of 10', 'multiple of 100']
    """
    amount = amount_of(text)
    if amount is None:
        return []
    if amount == 0:
        return ["is 0"]
    size = math.log10(abs(amount))
    sign = "-" if amount < 0 else ""
    return [
        f"is {amount:.10g}",
        "negative" if amount < 0 else "positive",
        f"size {math.floor(size)}",
        f"near {sign}{math.floor(4 * size)}",
        *(f"multiple of {unit}" for unit in (1, 10, 100) if amount % unit == 0),
    ]


def _date_traits(date: datetime | None, moment: datetime | None) -> list[str]:
    if date is None:
        return []
    traits = ["given", f"weekday {date.weekday()}", f"month {date.month}"]
    if moment:
        days = (date - moment).days
        side = "before" if days < 0 else "after"
        traits += [side, f"{side} by {abs(days).bit_length()}"]
    return traits
