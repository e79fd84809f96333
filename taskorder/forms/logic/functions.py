"""The operators and functions of expressions, with the meaning that ODK documents."""

import math
import operator
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from taskorder.forms import limits
from taskorder.forms.logic import patterns
from taskorder.forms.logic.values import (
    Picked,
    Unknown,
    Value,
    are_equal,
    as_date,
    as_number,
    as_text,
    as_truth,
    picks_of,
)

_ANY_NUMBER = 10_000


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


def _divided(above: float, below: float) -> float:
    return above / below if below else above * math.inf


def _rounded(number: float, places: float = 0) -> float:
    scale = math.pow(10, places)
    return math.floor(number * scale + 0.5) / scale


def _extreme(pick: Callable[[tuple[float, ...]], float]) -> Function:
    return _on_numbers(lambda *numbers: math.nan if any(map(math.isnan, numbers)) else pick(numbers), 1, _ANY_NUMBER)


def _selected(answer: Value, value: Value) -> bool:
    wanted = as_text(value).strip()
    return answer.has(wanted) if isinstance(answer, Picked) else wanted in picks_of(answer)


def _selected_at(answer: Value, position: Value) -> str:
    return dict(enumerate(picks_of(answer))).get(int(as_number(position)), "")


def _substring(text: Value, start: Value, end: Value | None = None) -> str:
    return as_text(text)[int(as_number(start)) : None if end is None else int(as_number(end))]


def _joined(separator: str, *texts: str) -> str:
    if sum(len(text) + len(separator) for text in texts) > limits.MAX_CELL_LENGTH:
        raise OverflowError
    return separator.join(texts)


def _choice_label(value: Value, answer: Value) -> str:
    """The second argument names the list. The importer turns it into a reference to that list."""
    value_id = answer.choices.own_id(as_text(value)) if isinstance(answer, Picked) else None
    return answer.choices.label_of(value_id) if isinstance(answer, Picked) and value_id is not None else as_text(value)


def _today() -> str:
    return datetime.now(UTC).astimezone().date().isoformat()


FAILURES = (ArithmeticError, ValueError)
"""What a function raises on arguments that it can do nothing with."""

FUNCTIONS = {
    "or": Function(lambda *values: any(map(as_truth, values)), 2, _ANY_NUMBER),
    "and": Function(lambda *values: all(map(as_truth, values)), 2, _ANY_NUMBER),
    "=": Function(are_equal, 2, 2),
    "!=": Function(lambda first, second: not are_equal(first, second), 2, 2),
    "<": _on_numbers(operator.lt, 2),
    "<=": _on_numbers(operator.le, 2),
    ">": _on_numbers(operator.gt, 2),
    ">=": _on_numbers(operator.ge, 2),
    "+": _on_numbers(operator.add, 2),
    "-": _on_numbers(operator.sub, 2),
    "*": _on_numbers(operator.mul, 2),
    "div": _on_numbers(_divided, 2),
    "mod": _on_numbers(math.fmod, 2),
    "if": Function(lambda test, then, otherwise: then if as_truth(test) else otherwise, 3, 3),
    "not": Function(lambda value: not as_truth(value), 1, 1),
    "true": Function(lambda: True, 0, 0),
    "false": Function(lambda: False, 0, 0),
    "boolean": Function(as_truth, 1, 1),
    "boolean-from-string": _on_texts(lambda text: text in ("true", "1"), 1),
    "coalesce": Function(lambda first, second: first if as_text(first) else second, 2, 2),
    "selected": Function(_selected, 2, 2),
    "selected-at": Function(_selected_at, 2, 2),
    "count-selected": Function(lambda answer: float(len(picks_of(answer))), 1, 1),
    "jr:choice-name": Function(_choice_label, 2, 2),
    "number": Function(as_number, 1, 1),
    "int": _on_numbers(math.trunc, 1),
    "round": _on_numbers(_rounded, 1, 2),
    "floor": _on_numbers(math.floor, 1),
    "ceiling": _on_numbers(math.ceil, 1),
    "abs": _on_numbers(abs, 1),
    "pow": _on_numbers(math.pow, 2),
    "sqrt": _on_numbers(math.sqrt, 1),
    "exp": _on_numbers(math.exp, 1),
    "log": _on_numbers(math.log, 1),
    "log10": _on_numbers(math.log10, 1),
    "pi": Function(lambda: math.pi, 0, 0),
    "min": _extreme(min),
    "max": _extreme(max),
    "string": Function(as_text, 1, 1),
    "string-length": _on_texts(lambda text: float(len(text)), 1),
    "normalize-space": _on_texts(lambda text: " ".join(text.split()), 1),
    "concat": _on_texts(lambda *texts: _joined("", *texts), 1, _ANY_NUMBER),
    "join": _on_texts(_joined, 2, _ANY_NUMBER),
    "contains": _on_texts(operator.contains, 2),
    "starts-with": _on_texts(str.startswith, 2),
    "ends-with": _on_texts(str.endswith, 2),
    "substr": Function(_substring, 2, 3),
    "substring-before": _on_texts(lambda text, mark: text[: max(text.find(mark), 0)], 2),
    "substring-after": _on_texts(lambda text, mark: text.partition(mark)[2] if mark else text, 2),
    "regex": _on_texts(patterns.matches, 2),
    "today": Function(_today, 0, 0),
    "date": Function(as_date, 1, 1),
    "decimal-date-time": Function(as_number, 1, 1),
}
