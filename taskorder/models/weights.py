"""Weights and scores, as every model uses them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from taskorder.models.archive import Parts
from taskorder.runtime.arrays import Floats, Sparse

SCORE_LIMIT = 30.0  # keeps exp() finite, and a seen value's probability above zero
_ROWS_AT_ONCE = 2048
_ROWS_IN_CACHE = 256


def activate(scores: Floats, single: bool) -> Floats:
    """One field's scores as probabilities. They add up to one if the field takes a single value."""
    if not single:
        odds_against: Floats = np.exp(-scores.clip(-SCORE_LIMIT, SCORE_LIMIT))
        return 1 / (1 + odds_against)
    odds: Floats = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -SCORE_LIMIT))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def reweighted(probabilities: Floats, factors: Floats, single: bool) -> Floats:
    """One field's probabilities with their odds multiplied. What they leave to no listed value keeps its odds."""
    scaled = probabilities * factors
    if single:
        rest = np.maximum(1 - probabilities.sum(axis=1, keepdims=True), 1e-5)
        return np.asarray(scaled / (scaled.sum(axis=1, keepdims=True) + rest))
    return np.asarray(scaled / (scaled + np.maximum(1 - probabilities, 1e-5)))


@dataclass(frozen=True, eq=False)
class CompactWeights:
    """A large matrix at one byte a weight, with a scale for each row."""

    levels: NDArray[np.int8]
    scales: Floats

    @classmethod
    def of(cls, weights: Floats) -> "CompactWeights":
        scales = np.maximum(weights.max(axis=1, initial=0), -weights.min(axis=1, initial=0)).clip(1e-12) / 127
        levels = weights / scales[:, None]
        return cls(np.rint(levels, out=levels).astype(np.int8), scales)

    @classmethod
    def of_rows(cls, weights_of: Callable[[slice], Floats], count: int) -> "CompactWeights":
        """The same for a matrix that is made a few rows at a time, so that it is never in memory whole."""
        starts = range(0, max(count, 1), _ROWS_IN_CACHE)
        parts = [cls.of(weights_of(slice(start, start + _ROWS_IN_CACHE))) for start in starts]
        return cls(np.vstack([part.levels for part in parts]), np.concatenate([part.scales for part in parts]))

    def applied_to(self, inputs: Sparse) -> Floats:
        """`inputs @ weights`, unpacking only the rows that the inputs use."""
        by_row = inputs.tocsc()  # so that each row of weights is fetched from memory once
        used, products = (
            np.flatnonzero(np.diff(by_row.indptr)),
            np.zeros((inputs.shape[0], self.levels.shape[1]), np.float32),
        )
        for first in range(0, len(used), _ROWS_AT_ONCE):
            rows = used[first : first + _ROWS_AT_ONCE]
            starts = by_row.indptr[np.append(rows, rows[-1] + 1)]
            entries = slice(starts[0], starts[-1])
            scaled = by_row.data[entries] * np.repeat(self.scales[rows], np.diff(starts))
            narrow = csc_array((scaled, by_row.indices[entries], starts - starts[0]), (inputs.shape[0], len(rows)))
            products += narrow @ self.levels[rows].astype(np.float32)
        return products

    def to_parts(self) -> Parts:
        return {"levels": self.levels, "scales": self.scales}
