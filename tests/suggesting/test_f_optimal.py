import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import taskorder
from taskorder.suggesting.f_optimal import best_counts, expected_f, f_optimal_joint

chances = st.floats(0, 1) | st.sampled_from([0, 0.5, 1, 1e-12, 1 - 1e-12])
betas = st.sampled_from([0.5, 1, 2]) | st.floats(0.05, 20)


def every_set(labels):
    return np.array(list(product([False, True], repeat=labels)))


def brute_force(choices, truths, weights, beta):
    """The expected F of each choice, straight from the definition."""
    hits = choices.astype(int) @ truths.T
    sizes = choices.sum(axis=1)[:, None] + beta**2 * truths.sum(axis=1)
    return np.divide((1 + beta**2) * hits, sizes, out=np.ones(hits.shape), where=sizes > 0) @ weights


@given(st.integers(1, 7).flatmap(lambda n: st.lists(st.tuples(*[chances] * n), min_size=1, max_size=4)), betas)
def test_no_set_beats_the_chosen_one(rows, beta):
    rows = np.array(rows, float)
    sets = every_set(rows.shape[1])
    for row, chosen, curve in zip(rows, taskorder.f_optimal(rows, beta), expected_f(rows, beta), strict=True):
        weights = np.where(sets, row, 1 - row).prod(axis=1)
        best = brute_force(sets, sets, weights, beta).max()
        assert brute_force(chosen[None], sets, weights, beta)[0] == pytest.approx(best, abs=1e-12)
        assert curve.max() == pytest.approx(best, abs=1e-12)


@given(st.integers(1, 6), st.integers(0, 10_000), betas)
def test_without_independence_no_set_beats_the_chosen_one(labels, seed, beta):
    sets = every_set(labels)
    weights = np.random.default_rng(seed).dirichlet(np.full(len(sets), 0.2))
    joint = (sets.T * weights) @ (sets.sum(axis=1)[:, None] == np.arange(1, labels + 1))
    chosen = f_optimal_joint(joint[None], weights[:1], beta)
    assert brute_force(chosen, sets, weights, beta)[0] == pytest.approx(brute_force(sets, sets, weights, beta).max())


@pytest.mark.parametrize("chance", [0.001, 0.3, 0.5, 0.500001, 0.97])
def test_rounding_does_not_build_up_over_many_labels(chance):
    labels, sizes = 600, np.arange(1, 601)
    exact = [k * chance * binom.pmf(sizes - 1, labels - 1, chance) @ (2 / (k + sizes)) for k in sizes]
    assert expected_f(np.full((1, labels), chance))[0, 1:] == pytest.approx(exact, abs=1e-11)


@pytest.mark.parametrize("beta", [0.3, 1, 5])
@pytest.mark.parametrize("fewest", [0, 1])
def test_skipping_large_sets_changes_no_choice(beta, fewest):
    rng = np.random.default_rng(0)
    rows = rng.random((300, 90)) ** rng.uniform(0.2, 40, (300, 1)) * rng.random((300, 1)) ** 2
    counts = best_counts(rows, beta, fewest)
    assert counts.tolist() == (fewest + expected_f(rows, beta)[:, fewest:].argmax(axis=1)).tolist()
    assert counts.min() < 24 < counts.max()


def test_a_record_is_not_affected_by_the_others():
    rng = np.random.default_rng(0)
    rows = rng.random((700, 150)) ** rng.uniform(0.2, 80, (700, 1))
    together = taskorder.f_optimal(rows)
    assert all((taskorder.f_optimal(rows[[row]]) == together[row]).all() for row in range(0, 700, 50))


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 0)])
def test_nothing_in_gives_nothing_out(shape):
    assert taskorder.f_optimal(np.zeros(shape)).shape == shape


@pytest.mark.parametrize(
    ("probabilities", "beta", "message"),
    [
        ([0.2, 0.7], 1, "Write one record as"),
        ([[0.2, 1.5]], 1, r"\[0, 1\] is 1.5"),
        ([[np.nan]], 1, "is nan"),
        ([[0.1], [0.1, 0.2]], 1, "table of numbers"),
        ([[0.2]], 0, "above 0"),
        ([[0.2]], "2", "above 0"),
    ],
)
def test_bad_input_names_the_fix(probabilities, beta, message):
    with pytest.raises(taskorder.TaskorderError, match=message):
        taskorder.f_optimal(probabilities, beta)


def test_it_loads_nothing_slow():
    script = "import sys, taskorder; taskorder.f_optimal([[0.4]]); print({'numba', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
