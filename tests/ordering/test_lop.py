import csv
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taskorder import TaskorderError, solve_lop
from taskorder.ordering import lop
from taskorder.ordering.constraints import Constraints
from taskorder.ordering.matrix_files import read_matrix

seeds = st.integers(0, 10**6)


def problem(seed, items):
    """Whole or real weights at some scale, with some rules that a hidden order obeys."""
    rng = np.random.default_rng(seed)
    weights = rng.integers(-4, 5, (items, items)) if rng.random() < 0.3 else rng.normal(size=(items, items))
    hidden = rng.permutation(items).tolist()
    pairs = [sorted(rng.choice(items, 2, replace=False)) for _ in range(rng.integers(3) * (items > 1))]
    pinned = {hidden[at]: int(at) for at in rng.choice(items, rng.integers(3))}
    constraints = Constraints.of(items, [(hidden[first], hidden[second]) for first, second in pairs], pinned)
    return lop.as_weights(weights * 10.0 ** rng.choice([-9, 0, 0, 9])), constraints


def by_search(weights, constraints):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lop, "_BY_SUBSETS_UP_TO", 0)
        return lop.solve(weights, constraints)


@pytest.mark.parametrize("solve", [lop.solve, by_search])
@given(seeds, st.integers(1, 6))
def test_the_solver_equals_brute_force(solve, seed, items):
    weights, constraints = problem(seed, items)
    allowed = filter(constraints.allows, permutations(range(items)))
    best, solution = max(lop.value_of(weights, list(order)) for order in allowed), solve(weights, constraints)
    assert (solution.proven, constraints.allows(solution.order)) == (True, True)
    assert solution.value == solution.bound == pytest.approx(best, abs=1e-7 * np.abs(weights).max())


@given(seeds)
def test_branch_and_cut_equals_dynamic_programming(seed):
    weights, constraints = problem(seed, 12)
    searched = by_search(weights, constraints)
    assert (searched.proven, constraints.allows(searched.order)) == (True, True)
    assert searched.value == pytest.approx(lop.solve(weights, constraints).value, abs=1e-7 * np.abs(weights).max())


def test_the_diagonal_does_not_count_and_rules_bind():
    assert solve_lop([[9, 1], [0, 9]]).value == 1
    assert (solution := solve_lop([[9, 1], [0, 9]], before=[(1, 0)])).order == [1, 0]
    assert solution.value == 0


def test_the_same_seed_gives_the_same_order():
    matrix = np.random.default_rng(0).integers(0, 2, (20, 20))  # many orders tie
    assert solve_lop(matrix, seed=3).order == solve_lop(matrix, seed=3).order


def test_at_the_time_limit_there_is_an_order_and_a_bound():
    solution = solve_lop(np.random.default_rng(0).random((120, 120)), before=[(7, 3)], time_limit=0.3)
    assert (solution.proven, sorted(solution.order)) == (False, list(range(120)))
    assert solution.order.index(7) < solution.order.index(3)
    assert solution.value < solution.bound < 120 * 119 / 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([np.ones((2, 3))], "must be square"),
        ([[[0, np.nan], [1, 0]]], r"nan at \[0, 1\]"),
        ([np.zeros((501, 501))], "limit is 500"),
        ([[[0, 1], [1]]], "rows of equal length"),
        ([np.eye(3), [(0, 1), (1, 2), (2, 0)]], "0 before 1, 1 before 2, 2 before 0"),
        ([np.eye(3), [(0, 3)]], "Rows run from 0 to 2"),
        ([np.eye(3), [], 0], "above 0"),
    ],
)
def test_a_bad_problem_gets_its_cause(arguments, message):
    with pytest.raises(TaskorderError, match=message):
        solve_lop(*arguments)


def test_a_published_optimum_is_proved(reference_data):
    path = reference_data / "lolib" / "IO" / "t70d11xx"
    with (reference_data / "lolib" / "optima.csv").open() as file:
        published = next(row for row in csv.reader(file) if row[0] == "IO/t70d11xx")
    solution = solve_lop(read_matrix(path.read_bytes(), path.name).weights)
    assert (solution.proven, str(round(solution.value)) in published) == (True, True)
