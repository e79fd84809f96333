"""The best order by dynamic programming over subsets, for scores that depend only on what came before."""

from collections.abc import Iterator

import numpy as np

from taskorder.ordering.constraints import Constraints
from taskorder.runtime.arrays import Floats, Ints


def best_order(gains: Floats, constraints: Constraints) -> list[int]:
    """The order with the largest total. `gains[s, j]` is the gain of placing j right after the set of items s.

    A set is a bit mask, so `gains` is (2 ** items, items). Ties keep the items in their given order.
    """
    sets = len(gains)
    best, last = np.full(sets, -np.inf), np.zeros(sets, int)
    best[0] = 0
    for item, before in _moves(constraints):
        after, total = before | 1 << item, best[before] + gains[before, item]
        better = total >= best[after]
        best[after[better]], last[after[better]] = total[better], item
    order, remaining = [], sets - 1
    while remaining:
        order.append(int(last[remaining]))
        remaining ^= 1 << order[-1]
    return order[::-1]


def count_orders(constraints: Constraints) -> int:
    """Count the orders that obey the constraints.

    >>> count_orders(Constraints.of(5)), count_orders(Constraints.of(5, before=[(0, 1)], pinned={4: 0}))
    (120, 12)
    """
    ways = np.zeros(2 ** len(constraints), np.int64)
    ways[0] = 1
    for item, before in _moves(constraints):
        ways[before | 1 << item] += ways[before]
    return int(ways[-1])


def _moves(constraints: Constraints) -> Iterator[tuple[int, Ints]]:
    """Yield each item with the sets of one size that it may come right after, the smaller sets first."""
    items = len(constraints)
    sizes = np.bitwise_count(np.arange(2**items))
    needed = (1 << np.arange(items)) @ constraints.before
    for size in range(items):
        layer = np.flatnonzero(sizes == size)
        for item in range(items):
            if constraints.pinned.get(item, size) != size:
                continue
            before = layer[layer & (needed[item] | 1 << item) == needed[item]]
            for group in (sum(1 << member for member in group) for group in constraints.groups if item not in group):
                before = before[np.isin(before & group, (0, group))]
            yield item, before


def pairwise_gains(matrix: Floats) -> Floats:
    """The gains of a linear ordering problem: placing j earns `matrix[i, j]` for each i before it."""
    gains = np.zeros((1, len(matrix)))
    for row in matrix:
        gains = np.vstack([gains, gains + row])
    return gains
