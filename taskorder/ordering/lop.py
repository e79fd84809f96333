"""The Linear Ordering Problem: the order of a matrix's rows and columns with the largest sum above the diagonal."""

import math
import time
from collections.abc import Iterable
from numbers import Real
from operator import index

import numpy as np
from numpy.typing import ArrayLike

from taskorder.errors import InputError, check_seed
from taskorder.ordering import subsets
from taskorder.ordering.constraints import Constraints
from taskorder.ordering.solution import MAX_ITEMS, Solution
from taskorder.runtime.arrays import Floats

_BY_SUBSETS_UP_TO = 16


def solve_lop(
    matrix: ArrayLike, before: Iterable[tuple[int, int]] = (), time_limit: float = 60, *, seed: int = 0
) -> Solution:
    """The best order, where `matrix[i, j]` is the benefit of placing i anywhere before j.

    before: pairs (i, j) in which i must precede j.
    time_limit: after so many seconds, the best order so far is returned with `proven=False`.

    >>> solution = solve_lop([[0, 1, 0], [3, 0, 5], [2, 0, 0]])
    >>> solution.order, solution.value, solution.proven
    ([1, 2, 0], 10.0, True)
    """
    weights = as_weights(matrix)
    if not isinstance(time_limit, Real) or not time_limit > 0:
        raise InputError(f"The time limit is a number of seconds above 0. It was {time_limit!r}.")
    check_seed(seed)
    return solve(weights, _constraints(before, len(weights)), time_limit, seed)


def solve(weights: Floats, constraints: Constraints, time_limit: float = 60, seed: int = 0) -> Solution:
    started = time.monotonic()
    margins = weights - weights.T
    if not margins.any():
        order, gap = constraints.nearest(range(len(weights))), 0.0
    elif constraints.groups:
        order, gap = _by_groups(weights, constraints, time_limit, seed)
    elif len(weights) <= _BY_SUBSETS_UP_TO:
        order, gap = subsets.best_order(subsets.pairwise_gains(margins), constraints), 0.0
    else:
        order, gap = _search(margins, constraints, started, time_limit, seed)
    value = value_of(weights, order)
    return Solution(order, value, value + gap, gap == 0, time.monotonic() - started)


def value_of(weights: Floats, order: list[int]) -> float:
    return math.fsum(np.triu(weights[np.ix_(order, order)], 1).flat)


def _by_groups(weights: Floats, constraints: Constraints, time_limit: float, seed: int) -> tuple[list[int], float]:
    """A group stays together, so the order within it and the order of the groups are problems of their own."""
    units: list[list[int]] = []
    for group in (*reversed(constraints.groups), *({item} for item in range(len(weights)))):
        if all(min(group) not in unit for unit in units):
            units.append(sorted(group))
    units.sort()
    members = np.array([np.isin(np.arange(len(weights)), unit) for unit in units])
    seconds_an_item = time_limit / (len(weights) + len(units))
    between = members @ constraints.before @ members.T & ~np.eye(len(units), dtype=bool)
    outer = solve(members @ weights @ members.T, Constraints(between, {}), seconds_an_item * len(units), seed)
    order = []
    gap = outer.bound - outer.value
    for unit in (units[at] for at in outer.order):
        within = tuple(frozenset(map(unit.index, each)) for each in constraints.groups if each < set(unit))
        own = Constraints(constraints.before[np.ix_(unit, unit)], {}, within)
        inner = solve(weights[np.ix_(unit, unit)], own, seconds_an_item * len(unit), seed)
        order += [unit[at] for at in inner.order]
        gap += inner.bound - inner.value
    return order, gap


def _search(
    margins: Floats, constraints: Constraints, started: float, time_limit: float, seed: int
) -> tuple[list[int], float]:
    from taskorder.ordering import branch_and_cut, insertion  # slow to load, and small problems do not need them

    largest = float(np.abs(margins).max())
    grain, margins = float((margins == margins.round()).all()) / largest, margins / largest
    order = constraints.nearest(np.argsort(margins.sum(axis=0), kind="stable"))
    kicks, rng = len(margins) ** 2, np.random.default_rng(seed)
    order = insertion.improve(margins, constraints, order, kicks, rng, started + 0.6 * time_limit)
    proof = branch_and_cut.BranchAndCut(margins, constraints, order, grain)
    gap = proof.run(started + time_limit)
    return proof.order, float(gap * largest)


def as_weights(matrix: ArrayLike) -> Floats:
    """A checked copy, with 0 on the diagonal."""
    try:
        given = np.asarray(matrix)
        if np.iscomplexobj(given):
            raise TypeError
        if given.ndim == 2 and max(given.shape) > MAX_ITEMS:
            raise InputError(f"The matrix is {given.shape[0]:,} × {given.shape[1]:,}. The limit is {MAX_ITEMS} items.")
        weights = given.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError("The matrix must be a dense table of real numbers, with rows of equal length.") from error
    if weights.ndim != 2 or weights.shape[0] != weights.shape[1]:
        raise InputError(
            f"The matrix must be square, with a row and a column for each item. Its shape is {given.shape}."
        )
    if not (usable := np.abs(weights) < 1e300).all():
        row, column = np.argwhere(~usable)[0]
        raise InputError(
            f"The matrix has {weights[row, column]} at [{row}, {column}]. Every weight must be a finite number "
            "below 1e300; write 0 where there is no preference."
        )
    np.fill_diagonal(weights, 0)
    return weights


def _constraints(before: Iterable[tuple[int, int]] | None, items: int) -> Constraints:
    try:
        pairs = [(index(first), index(second)) for first, second in (() if before is None else before)]
    except (TypeError, ValueError) as error:
        raise InputError("Give `before` as pairs of row numbers, as in [(2, 0)] for 2 before 0.") from error
    for pair in pairs:
        if min(pair) < 0 or max(pair) >= items:
            raise InputError(f"The rule {pair} names a row that the matrix lacks. Rows run from 0 to {items - 1}.")
    constraints = Constraints.of(items, pairs)
    if not constraints.is_possible:
        caught = constraints.before.diagonal().argmax()
        circle = constraints.before[caught] & constraints.before[:, caught]
        clash = ", ".join(f"{first} before {second}" for first, second in pairs if circle[first] and circle[second])
        raise InputError(f"These rules contradict each other: {clash}. Remove one of them.")
    return constraints
