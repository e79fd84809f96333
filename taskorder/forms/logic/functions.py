"""The operators and functions of expressions, with the meaning that they have in JavaRosa, ODK's engine."""

import math
import operator
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from taskorder.forms import limits
from taskorder.forms.logic import moments, patterns
from taskorder.forms.logic.values import (
    Picked,
    Unknown,
    Value,
    are_equal,
    as_date,
    as_number,
    as_numbers,
    as_text,
    as_truth,
    is_blank,
    picks_of,
)

_ANY_NUMBER = 10_000
_MOST_PLACES = 30


class Function(NamedTuple):
    apply: Callable[..., Value | Unknown]
    fewest: int
    most: int


def _on_numbers(apply: Callable[..., float | bool], fewest: int, most: int = 0) -> Function:
    def on_values(*values: Value) -> Value:
        try:
            result = apply(*map(as_number, values))
        except (ArithmeticError, ValueError):
            return math.nan
        return result if isinstance(result, bool) else float(result)

    return Function(on_values, fewest, most or fewest)


def _on_texts(apply: Callable[..., Value | Unknown], fewest: int, most: int = 0) -> Function:
    return Function(lambda *values: apply(*map(as_text, values)), fewest, most or fewest)


def _on_pair(apply: Callable[[float, float], float | bool]) -> Function:
    return Function(lambda first, second: apply(*as_numbers(first, second)), 2, 2)


def _on_moment(apply: Callable[..., Value], count: int = 1) -> Function:
    def on_values(value: Value, *others: Value) -> Value:
        if is_blank(value):
            return ""
        return apply(moments.moment_in(value) or moments.from_exact_days(as_number(value)), *map(as_text, others))

    return Function(on_values, count, count)


def _date_time(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")


def _divided(above: float, below: float) -> float:
    return above / below if below else above * math.inf


def _logarithm(apply: Callable[[float], float]) -> Function:
    return _on_numbers(lambda number: apply(number) if number else -math.inf, 1)


def _power(base: float, exponent: float) -> float:
    if math.isnan(exponent):
        return math.nan
    return math.inf if not base and exponent < 0 else math.pow(base, exponent)


def _whole(value: Value) -> int:
    """Return a position or a count. Where it is no number, Java makes it 0."""
    number = as_number(value)
    return 0 if math.isnan(number) else int(number)


def _rounded(number: float, places: float = 0) -> float:
    """Round the number as it is written, so that 1.255 gives 1.26. A half goes up."""
    if not math.isfinite(number):
        return number
    shift = _whole(places)
    if abs(shift) > _MOST_PLACES:
        return math.nan
    return float(Decimal(math.floor(Decimal(repr(number)).scaleb(shift) + Decimal("0.5"))).scaleb(-shift))


def _of_known(apply: Callable[[list[float]], float]) -> Function:
    """Make a function of any number of operands that passes over the blank ones."""
    return _on_numbers(lambda *numbers: apply([one for one in numbers if not math.isnan(one)]), 1, _ANY_NUMBER)


def _checklist(fewest: Value, most: Value, *tests: Value) -> bool:
    count = sum(map(as_truth, tests))
    return count >= _whole(fewest) and (_whole(most) < 0 or count <= _whole(most))


def _weighted_checklist(least: Value, most: Value, *pairs: Value) -> bool:
    weights = (as_number(weight) for test, weight in zip(pairs[::2], pairs[1::2], strict=True) if as_truth(test))
    return as_number(least) <= sum(weights) <= as_number(most)


def _translated(text: str, old: str, new: str) -> str:
    return text.translate({ord(letter): new[at : at + 1] for at, letter in reversed(list(enumerate(old)))})


def _selected(answer: Value, value: Value) -> bool:
    wanted = as_text(value).strip()
    if not wanted:
        return not as_text(answer)
    return answer.has(wanted) if isinstance(answer, Picked) else wanted in picks_of(answer)


def _selected_at(answer: Value, position: Value) -> str:
    return dict(enumerate(picks_of(answer))).get(_whole(position), "")


def _substring(text: Value, start: Value, end: Value | None = None) -> str:
    return as_text(text)[_whole(start) : None if end is None else _whole(end)]


def _joined(separator: str, *texts: str) -> str:
    if sum(len(text) + len(separator) for text in texts) > limits.MAX_CELL_LENGTH:
        raise OverflowError
    return separator.join(texts)


def _choice_label(value: Value, answer: Value) -> str:
    """The second argument names the list. The importer turns it into a reference to that list."""
    if not isinstance(answer, Picked):
        return as_text(value)
    value_id = answer.id_of(as_text(value))
    return "" if value_id is None else answer.label_of(value_id)


FAILURES = (ArithmeticError, ValueError, KeyError, OSError)
"""What a function raises on arguments that it can do nothing with."""

FUNCTIONS = {
    "or": Function(lambda *values: any(map(as_truth, values)), 2, _ANY_NUMBER),
    "and": Function(lambda *values: all(map(as_truth, values)), 2, _ANY_NUMBER),
    "=": Function(are_equal, 2, 2),
    "!=": Function(lambda first, second: not are_equal(first, second), 2, 2),
    "<": _on_pair(operator.lt),
    "<=": _on_pair(operator.le),
    ">": _on_pair(operator.gt),
    ">=": _on_pair(operator.ge),
    "+": _on_numbers(operator.add, 2),
    "-": _on_pair(operator.sub),
    "*": _on_numbers(operator.mul, 2),
    "div": _on_numbers(_divided, 2),
    "mod": _on_numbers(math.fmod, 2),
    "if": Function(lambda test, then, otherwise: then if as_truth(test) else otherwise, 3, 3),
    "not": Function(lambda value: not as_truth(value), 1, 1),
    "true": Function(lambda: True, 0, 0),
    "false": Function(lambda: False, 0, 0),
    "boolean": Function(as_truth, 1, 1),
    "boolean-from-string": _on_texts(lambda text: text.lower() in ("true", "1"), 1),
    "coalesce": Function(lambda first, second: second if is_blank(first) else first, 2, 2),
    "checklist": Function(_checklist, 2, _ANY_NUMBER),
    "weighted-checklist": Function(_weighted_checklist, 2, _ANY_NUMBER),
    "selected": Function(_selected, 2, 2),
    "selected-at": Function(_selected_at, 2, 2),
    "count-selected": Function(lambda answer: float(len(picks_of(answer))), 1, 1),
    "jr:choice-name": Function(_choice_label, 2, 2),
    "number": Function(as_number, 1, 1),
    "int": _on_numbers(lambda number: math.modf(number)[1], 1),
    "round": _on_numbers(_rounded, 1, 2),
    "floor": _on_numbers(math.floor, 1),
    "ceiling": _on_numbers(math.ceil, 1),
    "abs": _on_numbers(abs, 1),
    "pow": _on_numbers(_power, 2),
    "sqrt": _on_numbers(math.sqrt, 1),
    "exp": _on_numbers(math.exp, 1),
    "exp10": _on_numbers(lambda exponent: math.pow(10, exponent), 1),
    "log": _logarithm(math.log),
    "log10": _logarithm(math.log10),
    **{name: _on_numbers(getattr(math, name), 1) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
    "atan2": _on_numbers(math.atan2, 2),
    "pi": Function(lambda: math.pi, 0, 0),
    "min": _of_known(min),
    "max": _of_known(max),
    "sum": _of_known(sum),
    "count-non-empty": Function(lambda value: float(not is_blank(value)), 1, 1),
    "string": Function(as_text, 1, 1),
    "string-length": _on_texts(lambda text: float(len(text)), 1),
    "normalize-space": _on_texts(lambda text: " ".join(text.split()), 1),
    "concat": _on_texts(lambda *texts: _joined("", *texts), 0, _ANY_NUMBER),
    "join": _on_texts(_joined, 2, _ANY_NUMBER),
    "contains": _on_texts(operator.contains, 2),
    "starts-with": _on_texts(str.startswith, 2),
    "ends-with": _on_texts(str.endswith, 2),
    "substr": Function(_substring, 2, 3),
    "substring-before": _on_texts(lambda text, mark: text[: max(text.find(mark), 0)], 2),
    "substring-after": _on_texts(lambda text, mark: text.partition(mark)[2] if mark else text, 2),
    "translate": _on_texts(_translated, 3),
    "regex": _on_texts(patterns.matches, 2),
    "today": Function(moments.today, 0, 0),
    "now": Function(moments.now, 0, 0),
    "date": Function(as_date, 1, 1),
    "date-time": _on_moment(_date_time),
    "decimal-date-time": _on_moment(moments.exact_days),
    "decimal-time": _on_texts(lambda text: text and moments.share_of_day(text), 1),
    "format-date": _on_moment(moments.formatted, 2),
    "format-date-time": _on_moment(moments.formatted, 2),
}
