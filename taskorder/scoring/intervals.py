"""Bootstrap intervals over records. Decisions within a record are not independent, but records nearly are."""

from dataclasses import dataclass

import numpy as np

from taskorder.arrays import Floats

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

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
    ratios = np.divide(top, bottom, out=np.zeros(len(top)), where=bottom != 0)
    low, high = np.percentile(ratios[1:], [2.5, 97.5])
    return Estimate(float(ratios[0]), float(low), float(high))
