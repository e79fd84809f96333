"""Bootstrap intervals over records. Decisions within a record are not independent, but records nearly are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from taskorder.runtime.arrays import Floats
from taskorder.scoring.metrics import Tally

RESAMPLES = 1000
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Floats) -> "Estimate":
        """`draws` holds the figure itself, and then the figure on each resample."""
        low, high = np.percentile(draws[1:], [2.5, 97.5])
        return cls(float(draws[0]), float(low), float(high))

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low > 0 or self.high < 0


def ratio_of_sums(numerators: Floats, denominators: Floats | None = None, seed: int = 0) -> Estimate:
    """One number of each for every record. Without denominators it is the mean.

    For the gain of one method over another, pass their differences: the interval is then a paired one.
    """
    pairs = np.column_stack([numerators, np.ones(len(numerators)) if denominators is None else denominators])
    # Records that are alike are drawn together, so the cost does not grow with their number.
    kinds, counts = np.unique(pairs, axis=0, return_counts=True)
    drawn = np.random.default_rng(seed).multinomial(len(pairs), counts / len(pairs), RESAMPLES)
    top, bottom = (np.vstack([counts, drawn]) @ kinds).T
    return Estimate.of(np.divide(top, bottom, out=np.zeros(len(top)), where=bottom != 0))


def resampled(tallies: Sequence[Tally], seed: int) -> Floats:
    """(tallies, 1 + RESAMPLES) Draws for `Estimate.of`. All share their resamples, so their differences are paired."""
    rng, records = np.random.default_rng(seed), tallies[0].earned.shape[0]
    at_once, parts = max(_CELLS_AT_ONCE // records, 1), []
    for done in range(0, RESAMPLES, at_once):
        drawn = rng.multinomial(records, np.full(records, 1 / records), min(at_once, RESAMPLES - done))
        times = np.ascontiguousarray(drawn.T, float)
        parts.append([each.pooled((each.earned.T @ times).T, (each.possible.T @ times).T) for each in tallies])
    values, draws = np.array([[each.value] for each in tallies]), np.hstack(parts)
    # A resample loses some rare values, which lifts MacroF1. So the draws are centred on the figure. None passes 1.
    return np.hstack([values, np.minimum(values + draws - draws.mean(axis=1, keepdims=True), 1)])
