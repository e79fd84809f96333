"""Fitting the weights of one ranker, and testing them on the records that they were not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from taskorder.models.typed.features import ABSENT, GROUP_SIZE, TABLE_SIZE, position_of
from taskorder.models.typed.finder import NO_CANDIDATE, Sighting
from taskorder.runtime.arrays import Bools, Floats, Ints

USUAL_SHARPNESS = 1.35
"""The factor on scores that makes them honest after a few records, whose weights the prior has held back."""
FEWEST_TO_TEST = 3
_FOLDS = 4
_ENOUGH_TESTED = 150
_ITERATIONS = 40


class Spreads(NamedTuple):
    """How far the weights of each group of features are expected to stray from where a fit starts."""

    general: float = 0.8
    wording: float = 1.0
    layout: float = 0.7


@dataclass(frozen=True, eq=False)
class Example:
    """The sightings of one record, a row each, with "none of these" first."""

    features: Ints
    """Those of all rows, end to end."""
    widths: Ints
    values: Ints
    """The first row that has the same value."""
    right: Bools

    @classmethod
    def of(cls, sightings: Sequence[Sighting], answer: str) -> Self:
        keys = [sighting.key for sighting in sightings]
        values = np.array(list(map(keys.index, keys)))
        features = [sighting.features for sighting in sightings]
        right = values == (keys.index(answer) if answer in keys else 0)
        return cls(np.concatenate(features), np.array(list(map(len, features))), values, right)

    def scores(self, weights: Floats) -> Floats:
        return np.add.reduceat(weights[self.features], np.cumsum(self.widths) - self.widths)


class Tested(NamedTuple):
    weights: Floats
    ranks: Floats
    """For the first examples, how many candidates came before the answer while they were held out. It may be inf."""


def fitted(examples: Sequence[Example], prior: Floats, spreads: Spreads) -> Floats:
    """Return the likeliest weights under a normal prior."""
    from scipy.optimize import minimize  # slow to load, and not needed to suggest

    positions = np.concatenate([example.features for example in examples])
    is_used = np.zeros(TABLE_SIZE, bool)
    is_used[positions] = True
    used = np.flatnonzero(is_used)
    ends = np.cumsum(np.concatenate([[0], *(example.widths for example in examples)]), dtype=np.int32)
    columns = np.cumsum(is_used, dtype=np.int32)[positions] - 1
    features = csr_array((np.ones(len(columns), np.float32), columns, ends), shape=(len(ends) - 1, len(used)))
    sizes, right = _sizes_and_right(examples)
    start, spread = prior[used], np.array(spreads, np.float32)[used // GROUP_SIZE] * (used != ABSENT)
    transposed = features.T

    def loss(strays: Floats) -> tuple[float, Floats]:
        surprise, slopes = _surprise(features @ (start + spread * strays).astype(np.float32), sizes, right)
        return surprise + float(strays @ strays) / 2, spread * (transposed @ slopes.astype(np.float32)) + strays

    options = {"maxiter": _ITERATIONS, "ftol": 1e-3, "maxcor": 5}
    weights = prior.copy()
    weights[used] += spread * minimize(loss, np.zeros(len(used)), jac=True, method="L-BFGS-B", options=options).x
    return weights


def tested(examples: Sequence[Example], prior: Floats) -> Tested:
    """Return weights fitted to all examples, and scaled so that held-out probabilities would have been honest."""
    count = min(len(examples), _ENOUGH_TESTED)
    folds = np.arange(count) % min(_FOLDS, -(-_FOLDS * count // len(examples)))
    held_out: dict[int, Floats] = {}
    for fold in np.unique(folds):
        own = set(np.flatnonzero(folds == fold).tolist())
        rest = [example for at, example in enumerate(examples) if at not in own]
        weights = fitted(rest, prior, Spreads())
        held_out |= {at: examples[at].scores(weights) for at in own}
    scores = [held_out[at] for at in range(count)]
    sharpness, shift = _calibration(np.concatenate(scores), *_sizes_and_right(examples[:count]))
    weights = sharpness * fitted(examples, prior, Spreads())
    weights[position_of(NO_CANDIDATE)] += shift
    return Tested(weights, np.array([_rank(*pair) for pair in zip(examples, scores, strict=False)]))


def _rank(example: Example, scores: Floats) -> float:
    if example.right[0]:
        return np.inf
    odds = np.bincount(example.values, np.exp(scores - scores.max()))
    return int((odds[1:] > odds[example.right.argmax()]).sum())


def _sizes_and_right(examples: Sequence[Example]) -> tuple[Ints, Bools]:
    return np.array([len(example.right) for example in examples]), np.concatenate([own.right for own in examples])


def _calibration(scores: Floats, sizes: Ints, right: Bools) -> tuple[float, float]:
    """Return the factor on all scores, and the shift of "none of these", that fit held-out scores best."""
    from scipy.optimize import minimize

    def loss(change: Floats) -> float:
        changed = np.exp(change[0]) * scores.astype(float)
        changed[np.cumsum(sizes) - sizes] += change[1]
        return _surprise(changed, sizes, right)[0] + float((change - [np.log(USUAL_SHARPNESS), 0]) ** 2 @ [8, 0.5])

    change = minimize(loss, np.zeros(2), method="L-BFGS-B", bounds=[(-2, 1), (-6, 6)]).x
    return float(np.exp(change[0])), float(change[1])


def _surprise(scores: Floats, sizes: Ints, right: Bools) -> tuple[float, Floats]:
    """Return minus the log of the answers' probability, and its slope in each score. No one marked the true place."""
    scores = scores.astype(float)
    chances, totals = _softmax(scores, sizes)
    if_right, right_totals = _softmax(np.where(right, scores, -np.inf), sizes)
    return float((totals - right_totals).sum()), chances - if_right


def _softmax(scores: Floats, sizes: Ints) -> tuple[Floats, Floats]:
    """Return each row's probability within its record, and the log of each record's total."""
    starts = np.cumsum(sizes) - sizes
    tops = np.maximum.reduceat(scores, starts)
    odds = np.exp(scores - np.repeat(tops, sizes))
    totals = np.add.reduceat(odds, starts)
    return odds / np.repeat(totals, sizes), tops + np.log(totals)
