"""How well people agree: Krippendorff's alpha, which allows for the agreement that chance alone would bring."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy import sparse
from scipy.stats import binomtest

from taskorder.scoring.intervals import RESAMPLES, Estimate

Values = frozenset[Hashable]


def share(hits: int, count: int) -> Estimate:
    """With Wilson's interval."""
    interval = binomtest(hits, count).proportion_ci(method="wilson")
    return Estimate(hits / count, float(interval.low), float(interval.high))


def alpha(units: Sequence[Sequence[Values]], seed: int = 0) -> Estimate | None:
    """Return alpha with an interval from resampling the units, or None where everyone always gave one answer.

    A unit is the answers to one record, each a set. Two sets differ by the share of their values that only one of
    them has (Jaccard's distance), which for single values is the usual nominal alpha.
    """
    units = [unit for unit in units if len(unit) > 1]
    numbers = {answer: at for at, answer in enumerate(dict.fromkeys(answer for unit in units for answer in unit))}
    if len(numbers) < 2:
        return None
    likeness = _likeness(list(numbers))
    given = _counts([[numbers[answer] for answer in unit] for unit in units])
    sizes = given.sum(axis=1)
    differing = (sizes**2 - (given @ likeness * given).sum(axis=1)) / (sizes - 1)
    resamples = np.random.default_rng(seed).multinomial(len(units), np.full(len(units), 1 / len(units)), RESAMPLES)
    times = np.vstack([np.ones(len(units)), resamples])
    totals, counts = times @ sizes, times @ given
    by_chance = (totals**2 - (counts @ likeness * counts).sum(axis=1)) / (totals - 1)
    if not differing.any():  # every resample would agree throughout, however few the units are
        unseen = 1 - share(len(units), len(units)).low
        return Estimate(1.0, max(1 - unseen * totals[0] / by_chance[0], -1.0), 1.0)
    has_variety = by_chance > 1e-9
    return Estimate.of(1 - (times @ differing)[has_variety] / by_chance[has_variety])


def _likeness(answers: Sequence[Values]) -> sparse.coo_array:
    """(answers, answers) One minus the distance. The answer "none" is like itself alone."""
    numbers: dict[Hashable, int] = {}
    members = _counts([[numbers.setdefault(value, len(numbers)) for value in answer or [None]] for answer in answers])
    shared = (members @ members.T).tocoo()
    sizes = members.sum(axis=1)
    shared.data /= sizes[shared.row] + sizes[shared.col] - shared.data
    return shared


def _counts(rows: Sequence[Sequence[int]]) -> sparse.csr_array:
    places = np.array([(row, column) for row, columns in enumerate(rows) for column in columns]).T
    return sparse.csr_array((np.ones(places.shape[1]), tuple(places)))
