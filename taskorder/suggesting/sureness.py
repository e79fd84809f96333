"""Which answers need no stop on the Fill page.

It is the procedure of `vouching.py`, on the answers that people have checked lately. Those are no random sample of the
records to come, so this aims at a precision and does not guarantee it. A person sees each answer before it is saved.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from taskorder.forms.field import Field, Need
from taskorder.runtime.arrays import Bools, Floats
from taskorder.suggesting.vouching import WORST_FIELD, Bar, Checks, ladder, vouched_bar

MOST_CHECKS = 6_000
SPOT_CHECK_SHARE = 0.05
"""So many of the sure answers are asked all the same."""
NO_CHECKS = np.zeros((0, 4))
_RISK = 0.25
_FEWEST_CHECKS = 100
_WORST_ANSWER = 5
"""Times the mistakes that the precision allows. Certain answers must not carry doubtful ones along."""
_CHANGE_ODDS = 1_000
"""How much likelier a field's checks must be with a change of habits than without."""


def confidences(probabilities: Floats, ticked: Bools, single: bool) -> Floats:
    """(records,) The chance that the ticked values are exactly the answer."""
    values = probabilities[:, :-1]
    none = probabilities[:, -1]
    if single:
        return np.asarray(np.where(ticked.any(axis=1), (values * ticked).sum(axis=1), none))
    each_right = np.where(ticked, values, 1 - values).prod(axis=1)
    none = np.sqrt(each_right * none)  # it is estimated both ways
    return np.asarray(np.where(ticked.any(axis=1), each_right, none))


def may_be_passed(field: Field, is_ticked: bool, unsure: bool) -> bool:
    """Tell whether what is preselected can stand as the answer. "None" must be likely, and the field optional."""
    return is_ticked or (not unsure and field.need is Need.OPTIONAL)


def is_unsure(is_ticked: bool, probabilities: Floats) -> bool:
    """Tell whether nothing is ticked, though the answer is probably not "none", whose probability comes last."""
    return not is_ticked and bool(probabilities[-1] < 0.5)


class Measured(NamedTuple):
    passed: float
    """The share of answers that are sure."""
    precision: float | None
    """The share of those that were right. None where none is sure."""
    checks: int
    """How many checks of sure answers that rests on."""


class Curve(NamedTuple):
    """For each confidence that occurred, highest first: what passing the answers from it up would have given."""

    confidence: Floats
    passed: Floats
    precision: Floats


@dataclass(frozen=True, eq=False)
class Sureness:
    checks: Floats
    """(checks, 4) Oldest first, with the columns of a `StepOutcome`."""

    def bar(self, precision: float) -> Bar:
        if precision not in self._bars:
            current = self._current(precision)
            floors = {
                field_id: _floor(current.only(current.field_ids == field_id), precision) for field_id in self._ids
            }
            fit = current.clearing(Bar(0, floors))
            rungs = ladder(fit.confidences, _FEWEST_CHECKS, precision)
            vouched = vouched_bar(fit, rungs, precision, _RISK)
            self._bars[precision] = Bar(vouched.confidence, floors | dict(vouched.raised))
        return self._bars[precision]

    def measured(self, precision: float, field_id: int | None = None) -> Measured:
        """What the present bar gives on the checks of one field, or of the whole form."""
        if (precision, field_id) not in self._measures:
            self._measures[precision, field_id] = self._measure(precision, field_id)
        return self._measures[precision, field_id]

    def _measure(self, precision: float, field_id: int | None) -> Measured:
        own = self._all if field_id is None else self._all.only(self._all.field_ids == field_id)
        current = self._current(precision)
        behind_it = current.only(np.isin(current.field_ids, own.field_ids)).clearing(self.bar(precision))
        if not len(behind_it):
            return Measured(0.0, None, 0)
        passed = own.clearing(self.bar(precision)).weights.sum() / own.weights.sum()
        return Measured(
            float(passed), 1 - float(np.average(behind_it.wrong, weights=behind_it.weights)), len(behind_it)
        )

    @cached_property
    def curve(self) -> Curve:
        ranked = self._all.only(np.argsort(-self._all.confidences))
        last_of_equals = np.diff(ranked.confidences, append=-1) < 0
        totals = np.cumsum(ranked.weights)[last_of_equals]
        wrong = np.cumsum(ranked.weights * ranked.wrong)[last_of_equals]
        return Curve(ranked.confidences[last_of_equals], totals / ranked.weights.sum(), 1 - wrong / totals)

    def _current(self, precision: float) -> Checks:
        """Return the confident checks, and of each field only those since its habits last changed."""
        confident = self._all.clearing(Bar(max(0.5, 1 - _WORST_ANSWER * (1 - precision))))
        kept = np.ones(len(confident), bool)
        for field_id in self._ids:
            own = np.flatnonzero(confident.field_ids == field_id)
            kept[own[: _last_change(confident.wrong[own])]] = False
        return confident.only(kept)

    @cached_property
    def _bars(self) -> dict[float, Bar]:
        return {}

    @cached_property
    def _measures(self) -> dict[tuple[float, int | None], Measured]:
        return {}

    @cached_property
    def _ids(self) -> list[int]:
        return [int(field_id) for field_id in np.unique(self.checks[:, 0])]

    @cached_property
    def _all(self) -> Checks:
        """Checks come record by record, so a run of as many as there are fields stands for one."""
        field_ids, confidences, right, weights = self.checks.T
        records = np.arange(len(right)) // max(len(self._ids), 1)
        return Checks(records, field_ids.astype(int), confidences, right == 0, weights)


def _floor(checks: Checks, precision: float) -> float:
    """Return the lowest confidence from which one field's answers are not much worse than the precision."""
    ranked = checks.only(np.argsort(-checks.confidences, kind="stable"))
    allowed = WORST_FIELD * (1 - precision)
    excess = np.cumsum(ranked.weights * (ranked.wrong - allowed))
    luck = np.sqrt(allowed * np.cumsum(ranked.weights**2)).clip(1)  # a standard error, and at least one mistake
    is_last_of_equals = np.diff(ranked.confidences, append=-1) < 0
    holds = is_last_of_equals & (excess <= -luck)
    return 0.0 if len(holds) and holds[-1] else float(ranked.confidences[holds].min(initial=math.inf))


def _last_change(wrong: Bools) -> int:
    """Return the position from which the share of mistakes is plainly another than before, or else 0."""

    def log_likelihood(mistakes: Floats, counts: Floats) -> Floats:
        return np.asarray(xlogy(mistakes, mistakes / counts) + xlogy(counts - mistakes, 1 - mistakes / counts))

    if len(wrong) < 2:
        return 0
    mistakes, counts = np.cumsum(wrong, dtype=float), np.arange(1.0, len(wrong) + 1)
    up_to = log_likelihood(mistakes, counts)
    split = up_to[:-1] + log_likelihood(mistakes[-1] - mistakes[:-1], counts[-1] - counts[:-1])
    start = int(split.argmax()) + 1
    return start + _last_change(wrong[start:]) if split.max() - up_to[-1] > math.log(_CHANGE_ODDS) else 0
