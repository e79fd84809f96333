"""The values of expressions, and how XPath turns one kind into another. A blank is the empty text."""

import math
import re
from collections.abc import Sequence
from datetime import date, timedelta
from enum import Enum
from typing import TypeAlias

from taskorder.forms.answers import Answer
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field
from taskorder.forms.numbers import DECIMAL, as_decimal
from taskorder.forms.spelling import value_key

EPOCH = date(1970, 1, 1)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Unknown(Enum):
    OPEN = "it rests on a field that is still to be answered"
    UNSUPPORTED = "it rests on something that is never asked here"
    BAD_PATTERN = "its pattern is malformed or too large"
    SLOW_PATTERN = "its pattern takes too long to match"


PATTERN_FAILURES = (Unknown.BAD_PATTERN, Unknown.SLOW_PATTERN)
"""Unlike the other unknowns, these fail a check: an answer could be chosen to bring them about."""


class Picked(str):
    """A list's answer. As text, it is its values joined by spaces."""

    choices: Choices
    picks: Sequence[str]

    def has(self, value: str) -> bool:
        """Any spelling will do, so a condition outlasts a renaming or a merge."""
        return self._key(value) in map(self._key, self.picks)

    def _key(self, value: str) -> int | str:
        value_id = self.choices.value_id(value)
        return value_key(value) if value_id is None else value_id


Value: TypeAlias = str | float | bool


def value_of(field: Field, answer: Answer) -> Value:
    """Return an answer as expressions see it, with numbers and dates in their standard spelling."""
    if not (shown := field.show(answer)):
        return ""
    if isinstance(shown, str):
        return field.standard(shown)
    picked = Picked(" ".join(shown))
    picked.choices = field.choices
    picked.picks = shown
    return picked


def picks_of(value: Value) -> Sequence[str]:
    return value.picks if isinstance(value, Picked) else as_text(value).split()


def as_number(value: Value) -> float:
    """A date counts its days since 1970. What is no number, a blank included, is NaN."""
    if not isinstance(value, str) or DECIMAL.fullmatch(value):
        return float(value)
    try:
        return float((date.fromisoformat(value[:10]) - EPOCH).days) if _DAY.match(value) else math.nan
    except ValueError:
        return math.nan


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value
    return "" if math.isnan(value) else as_decimal(value)


def as_truth(value: Value) -> bool:
    return bool(value) and not (isinstance(value, float) and math.isnan(value))


def as_date(value: Value) -> str:
    days = as_number(value)
    return "" if math.isnan(days) else (EPOCH + timedelta(days=math.floor(days))).isoformat()


def are_equal(first: Value, second: Value) -> bool:
    if isinstance(first, bool) or isinstance(second, bool):
        return as_truth(first) == as_truth(second)
    if isinstance(first, float) or isinstance(second, float):
        return math.isclose(as_number(first), as_number(second), rel_tol=1e-14, abs_tol=1e-12)
    for picked, other in ((first, second), (second, first)):
        if isinstance(picked, Picked) and len(picked.picks) == 1:
            return picked.has(other)
    return first == second
