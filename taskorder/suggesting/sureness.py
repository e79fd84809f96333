"""Which answers need no stop.

A lead states a precision. From checked answers the form finds the lowest confidence above which at least that share
was exactly right, with a margin for how few it has seen. It tightens where the latest checks fall short.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from taskorder.forms.field import Field, Need
from taskorder.runtime.arrays import Bools, Floats, Ints

MOST_CHECKS = 6_000
SPOT_CHECK_SHARE = 0.05
"""So many of the sure answers are asked all the same."""
NO_CHECKS = np.zeros((0, 4))
_LEAST_CONFIDENCE = 0.5
_MOST_RISK = 7
"""Times the allowed share of mistakes. Many certain answers must not carry a toss-up along."""
_HALF_LIFE = 1_500
"""In checks. The latest tell most about the answers to come."""
_FEWEST_MISTAKES = 1.5
"""The checks must be so many that, at the very precision, this many would be expected to be wrong."""
_MARGIN = 0.7
"""In standard errors, like the next."""
_ALARM = 3.0
_RECENT_CHECKS = (1_500, 400, 100)
_RECENT_IN_FIELD = (3, 8, 24, 64)
_TOO_UNLIKELY = 0.002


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


class Bar(NamedTuple):
    """What a step must clear to be sure."""

    confidence: float
    """Infinite where the evidence is too little."""
    suspended: frozenset[int] = frozenset()
    """The ids of the fields whose latest checks went wrong too often. They are asked until they go right again."""

    def passes(self, field_id: int, confidence: float) -> bool:
        return confidence >= self.confidence and field_id not in self.suspended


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
    checks: Floats
    """How many checks of equal weight the precision is worth."""


@dataclass(frozen=True, eq=False)
class Sureness:
    checks: Floats
    """(checks, 4) Oldest first, with the columns of a `StepOutcome`."""

    def bar(self, precision: float) -> Bar:
        if precision not in self._bars:
            faded = self.checks.copy()
            faded[:, 3] *= 0.5 ** (np.arange(len(faded))[::-1] / _HALF_LIFE)
            suspended = self._suspended(min(Sureness(faded)._lowest_confidence(precision), precision), precision)
            others = Sureness(faded[~np.isin(self._field_ids, list(suspended))])
            self._bars[precision] = Bar(others._tightened_confidence(precision), suspended)
        return self._bars[precision]

    def measured(self, precision: float, field_id: int | None = None) -> Measured:
        """What the present bar gives on the checks of one field, or of the whole form."""
        bar = self.bar(precision)
        own = np.ones(len(self.checks), bool) if field_id is None else self._field_ids == field_id
        sure = own & (self._confidence >= bar.confidence) & ~np.isin(self._field_ids, list(bar.suspended))
        if not sure.any():
            return Measured(0.0, None, 0)
        passed = self._weights[sure].sum() / self._weights[own].sum()
        return Measured(float(passed), self._share_right(sure), int(sure.sum()))

    @cached_property
    def curve(self) -> Curve:
        surest_first = np.argsort(-self._confidence)
        confidence = self._confidence[surest_first]
        weights = self._weights[surest_first]
        last_of_equals = np.diff(confidence, append=-1) < 0
        totals = np.cumsum(weights)[last_of_equals]
        right = np.cumsum(weights * self._right[surest_first])[last_of_equals]
        squares = np.cumsum(weights**2)[last_of_equals]
        return Curve(confidence[last_of_equals], totals / weights.sum(), right / totals, totals**2 / squares)

    def _tightened_confidence(self, precision: float) -> float:
        """Where the latest checks fall short, the older ones no longer count."""
        confidence = self._lowest_confidence(precision)
        for count in _RECENT_CHECKS:
            recent = Sureness(self.checks[-count:])
            if recent._falls_short(confidence, precision):
                confidence = max(confidence, recent._lowest_confidence(precision))
        return confidence

    def _lowest_confidence(self, precision: float) -> float:
        curve = self.curve
        holds = curve.precision - precision >= _MARGIN * np.sqrt(precision * (1 - precision) / curve.checks)
        holds &= curve.checks * (1 - precision) >= _FEWEST_MISTAKES
        floor = max(_LEAST_CONFIDENCE, 1 - _MOST_RISK * (1 - precision))
        return float(curve.confidence[holds & (curve.confidence >= floor)].min(initial=math.inf))

    def _falls_short(self, confidence: float, precision: float) -> bool:
        sure = self._confidence >= confidence
        if not sure.any():
            return False
        weights = self._weights[sure]
        error = math.sqrt(precision * (1 - precision) * (weights**2).sum()) / weights.sum()
        return bool(self._share_right(sure) < precision - _ALARM * error)

    def _suspended(self, confidence: float, precision: float) -> frozenset[int]:
        sure = np.flatnonzero(self._confidence >= confidence)
        field_ids = self._field_ids[sure]
        suspended = set()
        for field_id in np.unique(field_ids).tolist():
            newest_first = sure[field_ids == field_id][::-1][: max(_RECENT_IN_FIELD)]
            ends = np.minimum(_RECENT_IN_FIELD, len(newest_first)) - 1
            wrong = np.cumsum(1 - self._right[newest_first])[ends]
            allowed = np.cumsum(1 - np.minimum(self._confidence[newest_first], precision))[ends]
            counts = ends + 1
            # Spot checks come seldom, so a lesser surprise among them gives no more false alarms a record.
            too_unlikely = np.minimum(_TOO_UNLIKELY * np.maximum.accumulate(self._weights[newest_first])[ends], 0.05)
            if (bdtrc(wrong - 1, counts, allowed / counts) < too_unlikely).any():
                suspended.add(field_id)
        return frozenset(suspended)

    def _share_right(self, among: Bools) -> float:
        return float(np.average(self._right[among], weights=self._weights[among]))

    @cached_property
    def _bars(self) -> dict[float, Bar]:
        return {}

    @cached_property
    def _field_ids(self) -> Ints:
        return self.checks[:, 0].astype(int)

    @property
    def _confidence(self) -> Floats:
        return self.checks[:, 1]

    @property
    def _right(self) -> Floats:
        return self.checks[:, 2]

    @property
    def _weights(self) -> Floats:
        return self.checks[:, 3]
