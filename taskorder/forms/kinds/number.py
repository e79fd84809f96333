"""A typed number, in any of the usual spellings."""

from taskorder.forms import numbers
from taskorder.forms.kinds.base import Described
from taskorder.forms.kinds.text import TextKind


class NumberKind(TextKind):
    is_ordered = True

    def size(self, field: Described, text: str) -> float | None:
        return numbers.amount_of(text)

    def wanted_instead(self, field: Described, text: str) -> str | None:
        return None if numbers.is_number(text) else "a number, such as 12 or 3.5"

    def standard(self, field: Described, text: str) -> str:
        amount = None if numbers.DECIMAL.fullmatch(text) else numbers.amount_of(text)
        return text if amount is None else numbers.as_decimal(amount)
