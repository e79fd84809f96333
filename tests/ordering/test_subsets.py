from itertools import permutations

import numpy as np
import pytest

from taskorder.ordering.constraints import Constraints
from taskorder.ordering.subsets import best_order, pairwise_gains


@pytest.mark.parametrize("items", range(1, 8))
def test_the_best_order_equals_brute_force(items):
    matrix = np.random.default_rng(items).normal(size=(items, items))
    best = max(permutations(range(items)), key=lambda order: np.triu(matrix[np.ix_(order, order)], 1).sum())
    assert best_order(pairwise_gains(matrix), Constraints.of(items)) == list(best)


def test_ties_keep_the_given_order():
    assert best_order(pairwise_gains(np.zeros((5, 5))), Constraints.of(5)) == [0, 1, 2, 3, 4]
