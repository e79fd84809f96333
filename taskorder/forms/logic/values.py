"""The values of expressions, and how XPath turns one kind into another. A blank is the empty text."""

import math
import re
from collections.abc import Callable, Sequence
from enum import Enum
from typing import TypeAlias

from taskorder.forms.answers import Answer
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.logic import moments
from taskorder.forms.numbers import as_decimal
from taskorder.forms.spelling import value_key

_NUMBER = re.compile(r"\s*-?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)\s*")
_TINY = 1e-12
"""JavaRosa takes any smaller difference for none."""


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
    label_of: Callable[[int], str]

    def has(self, value: str) -> bool:
        """Any spelling will do, so a condition outlasts a renaming or a merge."""
        return self._key(value) in map(self._key, self.picks)

    def id_of(self, value: str) -> int | None:
        """Find a value by its name. An XLSForm's names are for programs, so there letter case counts."""
        own = self.choices.own_id(value)
        is_strict = own is not None and self.choices.code_list.hides_codes and own in self.choices.code_list.listed
        if is_strict and value != self.choices.values[own or 0] and value not in self.choices.former_names:
            return None
        return self.choices.value_id(value)

    def _key(self, value: str) -> int | str:
        value_id = self.id_of(value)
        return value_key(value) if value_id is None else value_id


Value: TypeAlias = str | float | bool


def value_of(field: Field, answer: Answer, label_of: Callable[[int], str] | None = None) -> Value:
    """Return an answer as expressions see it: a number as a number, and a date in its standard spelling."""
    shown = field.show(answer)
    if field.is_choice:
        picked = Picked(" ".join(shown or ()))
        picked.choices = field.choices
        picked.picks = shown or ()
        picked.label_of = label_of or field.choices.label_of
        return picked
    if not isinstance(shown, str):
        return ""
    standard = field.standard(shown)
    if field.kind is Kind.NUMBER and not math.isnan(number := as_number(standard)):
        return number
    if field.kind is Kind.DATE and ":" in shown and (moment := field.calendar.moment(shown)):
        return (moments.moment_in(shown.strip()) or moment.replace(tzinfo=None)).isoformat()
    return standard


def picks_of(value: Value) -> Sequence[str]:
    return value.picks if isinstance(value, Picked) else as_text(value).split()


def is_blank(value: Value) -> bool:
    return math.isnan(value) if isinstance(value, float) else value == ""


def as_number(value: Value) -> float:
    """A date counts its whole days since 1970. What is no number, a blank included, is NaN."""
    if not isinstance(value, str):
        return float(value)
    if _NUMBER.fullmatch(value):
        return float(value.replace(",", "."))
    day = moments.moment_in(value[:10])
    return float((day - moments.EPOCH).days) if day else math.nan


def as_numbers(first: Value, second: Value) -> tuple[float, float]:
    """Return two values to compare or subtract. The time of day counts only where both have one."""
    if moments.has_time(first) and moments.has_time(second):
        one, other = (moments.exact_days(moments.moment_in(value) or moments.EPOCH) for value in (first, second))
        return one, other
    return as_number(first), as_number(second)


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else str(value).replace("inf", "Infinity")
    return str(round(value)) if abs(value - round(value)) < _TINY else as_decimal(value)


def as_stored(value: Value) -> str:
    """Spell a calculation's result as ODK submits it."""
    return "" if is_blank(value) else as_text(float(value) if isinstance(value, bool) else value)


def as_truth(value: Value) -> bool:
    return abs(value) > _TINY if isinstance(value, float) else bool(value)


def as_date(value: Value) -> str:
    days = as_number(value)
    return "" if math.isnan(days) else (moments.EPOCH + math.trunc(days) * moments.DAY).date().isoformat()


def are_equal(first: Value, second: Value) -> bool:
    if isinstance(first, bool) or isinstance(second, bool):
        return as_truth(first) == as_truth(second)
    are_dates = moments.moment_in(first) and moments.moment_in(second)
    if are_dates or isinstance(first, float) or isinstance(second, float):
        return math.isclose(*as_numbers(first, second), rel_tol=1e-14, abs_tol=_TINY)
    for picked, other in ((first, second), (second, first)):
        if isinstance(picked, Picked) and len(picked.picks) == 1:
            return picked.has(other)
    return first == second
