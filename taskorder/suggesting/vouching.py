"""Which of the form's answers a set of checked ones vouches for. docs/precision.md has the method and its assumptions.

It is Learn then Test (Angelopoulos et al., 2021). A ladder of confidences is fixed before any answer is known, and is
walked down for as long as a lower bound on the precision holds. The bound is Korn and Graubard's (1998).
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.special import betainc, betaincinv

from taskorder.runtime.arrays import Bools, Floats, Ints

RISK = 0.1
"""The chance that a sample vouches for a precision that is not there."""
WORST_FIELD = 1.4
"""One field may have so many times the mistakes that the precision allows."""
_PLAINLY = 0.02
"""So seldom does a field with just that many seem worse."""
FEWEST_IN_FIELD = 10
"""With fewer checks, even a field that is far worse than the rest would not show."""
_RUNGS = 40


@dataclass(frozen=True)
class Bar:
    """The confidence that makes an answer sure."""

    confidence: float = math.inf
    raised: Mapping[int, float] = field(default_factory=dict)
    """By field id, a higher one. It is infinite for a field that is left to people."""

    @property
    def left_out(self) -> list[int]:
        return sorted(field_id for field_id, confidence in self.raised.items() if confidence == math.inf)

    def passes(self, field_id: int, confidence: float) -> bool:
        return confidence >= max(self.confidence, self.raised.get(field_id, 0))


@dataclass(frozen=True)
class Checks:
    """The form's answers, as people found them. Each array has an entry for each answer."""

    records: Ints
    """Numbers from 0. The answers of one record may err together."""
    field_ids: Ints
    confidences: Floats
    wrong: Bools
    weights: Floats
    """How many answers each stands for."""

    def __len__(self) -> int:
        return len(self.wrong)

    def only(self, kept: Bools | Ints) -> Self:
        return type(self)(*(column[kept] for column in vars(self).values()))

    def clearing(self, bar: Bar) -> Self:
        needed = np.full(len(self), float(bar.confidence))
        for field_id, confidence in bar.raised.items():
            needed[self.field_ids == field_id] = max(confidence, bar.confidence)
        return self.only(self.confidences >= needed)


def ladder(confidences: Floats, fewest: int, precision: float) -> list[float]:
    """Return the confidences to try, highest first, given those of all the answers that could be sure.

    A rung that fails ends the walk, so the first is the one that should be easiest to vouch for. It takes in at
    least the `fewest` answers that could pass at all, and allows for twice the mistakes that they admit to.
    """
    if not (count := len(confidences)):
        return []
    surest_first = -np.sort(-confidences)
    margins = np.cumsum(1 - 2 * (1 - surest_first) - precision) / np.sqrt(np.arange(1, count + 1))
    first = min(max(int(margins.argmax()), fewest), count - 1)
    return sorted(set(surest_first[np.linspace(first, count - 1, _RUNGS).astype(int)].tolist()), reverse=True)


def vouched_bar(checks: Checks, rungs: Sequence[float], precision: float, risk: float = RISK) -> Bar:
    """Return the lowest rung down to which every bound reaches the precision. It is infinite if the first fails.

    A field counts from the rung at which it has enough checks, up to one at which it has plainly too many mistakes.
    """
    checks = checks.only(checks.confidences >= min(rungs, default=math.inf))
    if not len(checks):
        return Bar()
    entering = np.searchsorted(-np.asarray(rungs), -checks.confidences)

    def by_rung(owners: Ints, amounts: Floats, first_rungs: Ints) -> Floats:
        """(owners, rungs) Sum each amount into its owner's row, from a rung on."""
        shape = (owners.max() + 1, len(rungs) + 1)
        added = np.bincount(np.ravel_multi_index((owners, first_rungs), shape), amounts, math.prod(shape))
        return added.reshape(shape).cumsum(axis=1)[:, :-1]

    amounts = (checks.weights, checks.weights * checks.wrong, checks.weights**2)
    is_worse = _is_plainly_worse(*(by_rung(checks.field_ids, own, entering) for own in amounts), precision=precision)
    is_too_rare = by_rung(checks.field_ids, np.ones(len(checks)), entering) < FEWEST_IN_FIELD
    taken_at = is_too_rare.sum(axis=1)
    dropped_at = np.where(is_worse.any(axis=1), is_worse.argmax(axis=1), len(rungs))
    entering = np.maximum(taken_at[checks.field_ids], entering)
    leaving = np.maximum(dropped_at[checks.field_ids], entering)
    totals = (by_rung(checks.records, own, entering) - by_rung(checks.records, own, leaving) for own in amounts)
    held = int(np.cumprod(_lower_bounds(*totals, risk=risk) >= precision).sum())
    last = max(held - 1, 0)
    left_out = dict.fromkeys(np.flatnonzero((taken_at > last) | (dropped_at <= last)).tolist(), math.inf)
    return Bar(rungs[held - 1] if held else math.inf, left_out)


def lower_bound(checks: Checks, risk: float = RISK) -> float:
    """Return a share of right answers that the truth falls short of with at most this chance."""
    amounts = (checks.weights, checks.weights * checks.wrong, checks.weights**2)
    totals = (np.bincount(checks.records, own).astype(float)[:, None] for own in amounts)
    return float(_lower_bounds(*totals, risk=risk)[0])


def _is_plainly_worse(answers: Floats, mistakes: Floats, squared_weights: Floats, *, precision: float) -> Bools:
    """It is a binomial test, on as many equal answers as the weighted ones are worth."""
    scale = answers / np.maximum(squared_weights, 1)
    chance = betainc(mistakes * scale, (answers - mistakes) * scale + 1, min(WORST_FIELD * (1 - precision), 1))
    return np.asarray((mistakes > 0) & (chance < _PLAINLY))


def _lower_bounds(answers: Floats, mistakes: Floats, squared_weights: Floats, *, risk: float) -> Floats:
    """Return a bound for each column of totals, which have a row for each record.

    It is the Clopper-Pearson bound for as many independent answers as the records are worth. It also leaves room for
    a kind of record that is wrong throughout, and so rare that none was drawn.
    """
    total = answers.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):  # a column may be empty, or have no mistake
        share_wrong = mistakes.sum(axis=0) / total
        share_right = 1 - share_wrong
        variance = np.square(mistakes - share_wrong * answers).sum(axis=0) / total**2
        worth = np.fmin(total**2 / squared_weights.sum(axis=0), share_right * share_wrong / variance)
        by_scatter = betaincinv(worth * share_right, worth * share_wrong + 1, risk)
        with_room = share_right * risk ** (1 / np.count_nonzero(answers, axis=0))
    return np.asarray(np.nan_to_num(np.minimum(by_scatter, with_room)))
