"""Fitting the weights of one ranker, and testing them on the records that they were not fitted to."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from taskorder.models.typed.finder import NO_CANDIDATE, Sighting
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse

_FOLDS = 4
_ITERATIONS = 60
_SPREAD_OF_WORDS = 0.7
_SPREAD_OF_OTHERS = 1.0
"""How far weights are expected to stray. A trait with a colon quotes the text, and there are many of those."""
_EXPECTED = {
    "after its name": 1.5,
    "mentioned": 1.5,
    "closest mention": 1.0,
    "in another order": -2.0,
    "unlike the other dates": -1.0,
    "brackets open True": -2.0,
    "length unusual by 0": 1.0,
    "length unusual by 1": 0.5,
    "length unusual by 3": -0.5,
    "length unusual by 4": -1.5,
    "has a label": -1.0,
    "strange first line": -1.0,
    "strange last line": -1.0,
    "familiar words 2": 0.5,
    "familiar words 3": 1.0,
    "cuts a name short at its start": -1.0,
    "cuts a name short at its end": -1.0,
    "not in the text": -1.0,
}
"""What holds on most forms, until a form's own records say otherwise."""
_SMALLEST_WEIGHT = 0.003


@dataclass(frozen=True, eq=False)
class Examples:
    """The sightings of some records, a row each. A record's rows follow one another, with "none of these" first."""

    names: list[str]
    traits: Sparse
    sizes: Ints
    """(records,) How many rows each has."""
    values: Ints
    """(rows,) The first row that has the same value."""
    right: Bools

    @classmethod
    def of(cls, records: Iterable[tuple[Sequence[Sighting], str]], most_rows: int) -> Self:
        """Each record comes with the key of its answer. They are taken until there are enough rows."""
        columns: dict[str, int] = defaultdict(count().__next__)
        indices, ends = array("i"), array("i", [0])
        sizes, right = [], []
        values: list[int] = []
        for sightings, answer in records:
            first_rows: dict[str, int] = {}
            found = answer if any(sighting.key == answer for sighting in sightings) else ""
            for sighting in sightings:
                indices.extend(map(columns.__getitem__, sighting.traits))
                ends.append(len(indices))
                values.append(first_rows.setdefault(sighting.key, len(values)))
                right.append(sighting.key == found)
            sizes.append(len(sightings))
            if len(values) >= most_rows:
                break
        traits = csr_array((np.ones(len(indices), np.float32), indices, ends), shape=(len(values), len(columns)))
        return cls(list(columns), traits, np.array(sizes), np.array(values), np.array(right))

    @cached_property
    def starts(self) -> Ints:
        return np.asarray(np.cumsum(self.sizes) - self.sizes)


@dataclass(frozen=True, eq=False)
class Fitted:
    weights: dict[str, float]
    ranks: Floats
    """(records,) How many candidates came before the answer while the record was held out. Infinite if it was none."""


def fit(examples: Examples) -> Fitted:
    folds = np.arange(len(examples.sizes)) % _FOLDS
    held_out = np.zeros(len(examples.right))
    for fold in np.unique(folds):
        rows = np.repeat(folds == fold, examples.sizes)
        held_out[rows] = (examples.traits @ _weights(examples, folds != fold))[rows]
    sharpness, shift = _calibration(examples, held_out)
    weights = sharpness * _weights(examples, folds >= 0)
    weights[examples.names.index(NO_CANDIDATE)] += shift

    held_out *= sharpness
    held_out[examples.starts] += shift
    chances = np.bincount(examples.values, _softmax(held_out, examples.sizes)[0], len(held_out))
    chances[examples.starts] = 0
    of_answer = np.maximum.reduceat(chances * examples.right, examples.starts)
    ranks = np.add.reduceat(chances > np.repeat(of_answer, examples.sizes), examples.starts, dtype=int)
    named = zip(examples.names, weights.tolist(), strict=True)
    kept = {name: round(weight, 4) for name, weight in named if abs(weight) >= _SMALLEST_WEIGHT}
    return Fitted(kept, np.where(of_answer > 0, ranks, np.inf))


def _weights(examples: Examples, among: Bools) -> Floats:
    """Return the likeliest weights given some of the records, under a normal prior."""
    rows = np.repeat(among, examples.sizes)
    traits, sizes, right = examples.traits[rows], examples.sizes[among], examples.right[rows]
    expected = np.array([_EXPECTED.get(name, 0) for name in examples.names])
    spreads = np.array([_SPREAD_OF_WORDS if ":" in name else _SPREAD_OF_OTHERS for name in examples.names])

    def loss(strays: Floats) -> tuple[float, Floats]:
        value, slopes = _surprise(traits @ (expected + spreads * strays).astype(np.float32), sizes, right)
        return value + float(strays @ strays) / 2, spreads * (slopes.astype(np.float32) @ traits) + strays

    options = {"maxiter": _ITERATIONS, "ftol": 1e-4}
    strays = minimize(loss, np.zeros(len(spreads)), jac=True, method="L-BFGS-B", options=options).x
    return np.asarray(expected + spreads * strays)


def _calibration(examples: Examples, scores: Floats) -> tuple[float, float]:
    """Return the factor on all scores, and the shift of "none of these", that fit held-out scores best."""

    def loss(change: Floats) -> float:
        changed = np.exp(change[0]) * scores
        changed[examples.starts] += change[1]
        return _surprise(changed, examples.sizes, examples.right)[0] + float(change**2 @ [4, 0.5])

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
