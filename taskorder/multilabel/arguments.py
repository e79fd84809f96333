"""Checking what the classifier is given."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np
from scipy.sparse import issparse

from taskorder.errors import InputError, quoted
from taskorder.multilabel.method.recipe import Learner, Rule, TopK
from taskorder.runtime.arrays import Bools

_LEARNERS, _RULES = get_args(Learner), get_args(Rule)


class ArgumentError(InputError, ValueError):
    """Also a ValueError, which is what scikit-learn and its users expect."""


def several(setting: Any) -> list[Any]:
    """A setting that takes one value or a list of them, as a list."""
    return list(setting) if isinstance(setting, Iterable) and not isinstance(setting, str) else [setting]


def as_top_k(top_k: Any) -> TopK:
    if isinstance(top_k, Integral):
        return int(top_k)
    return None if top_k in (None, 1.0) else float(top_k)


def check_settings(settings: Mapping[str, Any]) -> None:
    def costs(cost: Any) -> bool:
        if isinstance(cost, Mapping):
            return all(_positive(cost.get(learner)) for learner in several(settings["learner"]))
        return cost is None or _positive(cost)

    rules: dict[str, tuple[Callable[[Any], bool], str]] = {
        "learner": (_each(lambda name: name in _LEARNERS), f"one of {quoted(_LEARNERS)}, or a list of them"),
        "cost": (costs, "a number above 0, a dict with one for each learner, or None to tune it"),
        "top_k": (_each(_is_top_k), "a count of features, a share such as 0.2, None for all, or a list of those"),
        "power": (_share, "above 0 and at most 1"),
        "recent": (_share, "a share of the records, above 0 and at most 1"),
        "half_life": (lambda life: life is None or _positive(life), "a share of the records above 0, or None"),
        "decision": (lambda rule: rule in _RULES, f"one of {quoted(_RULES)}"),
        "threshold": (lambda level: level is None or _share(level), "above 0 and at most 1, or None to tune it"),
        "at_least_one": (lambda flag: flag in (True, False, None), "True, False or None"),
        "beta": (_positive, "a number above 0"),
        "in_time_order": (lambda flag: flag in (True, False), "True or False"),
        "n_jobs": (lambda n: n is None or (isinstance(n, Integral) and n != 0), "a count, -1 for all cores, or None"),
    }
    for name, (is_valid, expected) in rules.items():
        if not is_valid(settings[name]):
            raise ArgumentError(f"{name} must be {expected}, not {settings[name]!r}.")


def checked_truth(y: Any, records: int) -> Bools:
    fix = "Give a row of 0 and 1 for each record, and a column for each label; MultiLabelBinarizer makes them."
    try:
        truth = np.asarray(y.toarray() if issparse(y) else y, np.float32)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"y is not a table of numbers. {fix}") from error
    if truth.ndim != 2 or len(truth) != records or not truth.size:
        raise ArgumentError(f"y has the shape {truth.shape}, and X has {records} records. {fix}")
    if not (valid := (truth == 0) | (truth == 1)).all():
        raise ArgumentError(f"y holds {truth[~valid][0]:g}. {fix}")
    return np.asarray(truth == 1)


def _positive(number: Any) -> bool:
    return isinstance(number, Real) and 0 < float(number) < math.inf


def _share(number: Any) -> bool:
    return _positive(number) and number <= 1


def _is_top_k(top_k: Any) -> bool:
    return top_k is None or (_positive(top_k) if isinstance(top_k, Integral) else _share(top_k))


def _each(is_valid: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda setting: bool(values := several(setting)) and all(map(is_valid, values))
