"""The set of labels with the highest expected F-measure.

With k labels chosen and s labels true, F is hits / (αk + (1 - α)s), where α = 1 / (1 + β²). So its expectation
needs only P(label i is true, and s are true in all), and the chance that none is: an empty set scores 1 then.

For independent labels the best set is some number of the likeliest (Ye et al., ICML 2012), and those chances come
from dividing each label back out of the distribution of s. That is quadratic in the labels, for any β.
"""

import math
from collections.abc import Iterator
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from taskorder.errors import InputError
from taskorder.runtime.arrays import Bools, Floats, Ints

_NEGLIGIBLE = 1e-17  # a chance that is lost in the rounding of the sums it would join
_CELLS_AT_ONCE = 50_000  # keeps the working arrays in the processor's cache
_USUALLY_ENOUGH = 24  # labels in a set; larger sets are tried only where they could win


def f_optimal(probabilities: ArrayLike, beta: float = 1.0) -> Bools:
    """For each record, the labels that give the highest expected F-measure, if labels are independent.

    probabilities: (records, labels). The result has the same shape. It may choose no label at all.
    beta: how many times as much recall counts as precision.

    >>> f_optimal([[0.4, 0.35, 0.05], [0.1, 0.1, 0.1]]).tolist()
    [[True, True, False], [False, False, False]]
    """
    checked = _checked(probabilities)
    return highest(checked, best_counts(checked, beta))


def best_counts(probabilities: Floats, beta: float = 1.0, fewest: int = 0) -> Ints:
    """(records,): how many of the likeliest labels to choose, of `fewest` or more."""
    expected = expected_f(probabilities, beta, _USUALLY_ENOUGH)[:, fewest:]
    counts: Ints = expected.argmax(axis=1)
    # F is at most s / (αk + (1 - α)s), which is concave in s. So the mean of s bounds what a larger k can reach.
    alpha, mean = precision_weight(beta), probabilities.sum(axis=1, dtype=np.float64)
    unsure = mean > expected.max(axis=1) * (alpha * (_USUALLY_ENOUGH + 1) + (1 - alpha) * mean)
    counts[unsure] = expected_f(probabilities[unsure], beta)[:, fewest:].argmax(axis=1)
    return counts + fewest


def expected_f(probabilities: Floats, beta: float = 1.0, most: int | None = None) -> Floats:
    """(records, labels + 1): the expected F-measure of choosing the 0, 1, 2… likeliest labels, up to `most`."""
    alpha = precision_weight(beta)
    descending = np.sort(probabilities.astype(np.float64), axis=1)[:, ::-1]
    records, width = descending[:, :most].shape
    expected = np.zeros((records, width + 1))
    expected[:, 0] = np.prod(1 - descending, axis=1)
    chosen = np.arange(1, width + 1)
    # Records with about as many labels go together, as they can skip the same sizes.
    alike, step = np.argsort(descending.sum(axis=1)), max(1, _CELLS_AT_ONCE // (width + 1))
    for start in range(0, records if width else 0, step):
        rows = alike[start : start + step]
        total = np.zeros((len(rows), width))
        for size, first, joint in _joint_chances(descending[rows, :width], _size_chances(descending[rows])):
            hits, worth, end = joint.cumsum(axis=1), 1 / (alpha * chosen + (1 - alpha) * size), first + joint.shape[1]
            total[:, first:end] += hits * worth[first:end]
            total[:, end:] += hits[:, -1:] * worth[end:]
        expected[rows, 1:] = total
    return expected


def f_optimal_joint(joint: Floats, empty: Floats, beta: float = 1.0) -> Bools:
    """The same choice without assuming independence: the general F-measure maximiser of Dembczyński et al.

    joint: (records, labels, sizes), the chance that a label is true and that 1, 2, 3… are true in all.
    empty: (records,), the chance that none is true.
    """
    alpha = precision_weight(beta)
    records, labels, sizes = joint.shape
    best, choice = empty.astype(np.float64), np.zeros((records, labels), bool)
    for chosen in range(1, labels + 1):
        gains = joint @ (1 / (alpha * chosen + (1 - alpha) * np.arange(1, sizes + 1)))
        if (gains.sum(axis=1) <= best).all():  # gains only shrink from here, so no larger set can win
            break
        expected = np.partition(gains, -chosen, axis=1)[:, -chosen:].sum(axis=1)
        better = expected > best
        best[better], choice[better] = expected[better], highest(gains[better], np.full(better.sum(), chosen))
    return choice


def precision_weight(beta: float) -> float:
    """α, the share of the F-measure that precision decides."""
    if not isinstance(beta, Real) or not 0 < beta < math.inf:
        raise InputError(f"beta must be a number above 0, not {beta!r}. Use 1 for F1, or 2 to favour recall.")
    return 1 / (1 + float(beta) * float(beta))


def highest(scores: Floats, counts: ArrayLike) -> Bools:
    """Marks so many of each row's highest scores. Of equal scores the first wins."""
    marked = np.empty(scores.shape, bool)
    within = np.arange(scores.shape[1]) < np.reshape(counts, (-1, 1))
    np.put_along_axis(marked, np.argsort(-scores, axis=1, kind="stable"), within, axis=1)
    return marked


def _checked(probabilities: ArrayLike) -> Floats:
    try:
        array = np.asarray(probabilities, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("Give the probabilities as a dense table of numbers, with a row for each record.") from error
    if array.ndim != 2:
        raise InputError(
            f"The probabilities have the shape {array.shape}, but need a row for each record and a column for each "
            "label. Write one record as [[0.2, 0.7]]."
        )
    if not (valid := (array >= 0) & (array <= 1)).all():
        row, column = np.argwhere(~valid)[0]
        raise InputError(
            f"Probabilities lie between 0 and 1, but [{row}, {column}] is {array[row, column]}. "
            "Pass the result of predict_proba, not raw scores."
        )
    return array


def _size_chances(probabilities: Floats) -> Floats:
    """(sizes, records): the chance that exactly 0, 1, 2… labels are true, as far as it is not negligible."""
    mean, tail = probabilities.sum(axis=1).max(), -math.log(_NEGLIGIBLE)
    most = math.ceil(mean + tail / 3 + math.sqrt(tail**2 / 9 + 2 * tail * mean))  # Bernstein's inequality
    chances = np.zeros((min(most, probabilities.shape[1]) + 1, len(probabilities)))
    chances[0] = 1
    for seen, probability in enumerate(np.ascontiguousarray(probabilities.T), 1):
        reached = chances[: seen + 1]
        one_more = reached[:-1] * probability
        reached *= 1 - probability
        reached[1:] += one_more
    return chances


def _joint_chances(probabilities: Floats, chances: Floats) -> Iterator[tuple[int, int, Floats]]:
    """Sizes s, each with a first label and P(label is true, and s are true in all) from it on. These parts add up.

    That chance J obeys J[s + 1] = odds × (P[s] - J[s]). Rounding errors fade only while the factor is at most 1,
    so unlikely labels are followed upwards in s, and likely ones downwards. The likely ones come first.
    """
    smallest, largest = np.flatnonzero(chances.max(axis=1) > _NEGLIGIBLE)[[0, -1]]
    likely = probabilities > 0.5
    odds = np.minimum(probabilities, 1 - probabilities) / np.maximum(probabilities, 1 - probabilities)

    first, end = likely.sum(axis=1).min(), likely.sum(axis=1).max()
    factor = (odds * ~likely)[:, first:]
    joint = np.zeros(factor.shape)
    for size in range(smallest + 1, largest + 1) if factor.size else ():
        joint = factor * (chances[size - 1, :, None] - joint)
        yield size, first, joint

    is_likely, factor = likely[:, :end].astype(np.float64), odds[:, :end].copy()
    joint = np.zeros(factor.shape)
    for size in range(largest, max(smallest, 1) - 1, -1) if factor.size else ():
        joint = is_likely * chances[size, :, None] - factor * joint
        yield size, 0, joint
