"""Weights and scores, as every model uses them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from taskorder.arrays import Floats, Sparse
from taskorder.models.archive import Parts

SCORE_LIMIT = 30.0  # keeps exp() finite, and a seen value's probability above zero


def activate(scores: Floats, single: bool) -> Floats:
    """One field's scores as probabilities. They add up to one if the field takes a single value."""
    if not single:
        odds_against: Floats = np.exp(-scores.clip(-SCORE_LIMIT, SCORE_LIMIT))
        return 1 / (1 + odds_against)
    odds: Floats = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -SCORE_LIMIT))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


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

    def applied_to(self, inputs: Sparse) -> Floats:
        """`inputs @ weights`, unpacking only the rows that the inputs use."""
        used, columns = np.unique(inputs.indices, return_inverse=True)
        scaled = inputs.data * self.scales[inputs.indices]
        narrow = csr_array((scaled, columns, inputs.indptr), shape=(inputs.shape[0], len(used)))
        return np.asarray(narrow @ self.levels[used].astype(np.float32))

    def to_parts(self) -> Parts:
        return {"levels": self.levels, "scales": self.scales}
