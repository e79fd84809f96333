"""Each part of the method, against an independent calculation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from scipy.special import expit
from scipy.stats import chi2_contingency
from sklearn.metrics import f1_score, fbeta_score
from sklearn.preprocessing import normalize

from taskorder.multilabel.method import decisions, metrics, stacking, views
from taskorder.multilabel.method.linear import Solver
from taskorder.multilabel.method.recipe import Decision
from taskorder.multilabel.method.sizes import Sizes
from taskorder.multilabel.method.trials import split

tables = arrays(bool, (7, 3))


@given(tables, tables, st.sampled_from([0.5, 1.0, 2.0]))
def test_the_metrics_are_scikit_learns(chosen, truth, beta):
    expected = fbeta_score(truth, chosen, beta=beta, average="samples", zero_division=1)
    assert metrics.example_f(chosen, truth, beta).mean() == pytest.approx(expected)
    assert metrics.micro_f1(chosen, truth) == pytest.approx(f1_score(truth, chosen, average="micro", zero_division=1))
    if (chosen | truth).any():
        expected = f1_score(truth, chosen, average="macro", zero_division=np.nan)
        assert metrics.macro_f1(chosen, truth) == pytest.approx(expected)


@given(tables, tables)
def test_chi2_max_is_the_highest_statistic_of_any_label(present, truth):
    def statistic(feature, label):
        counts = np.bincount(2 * feature + label, minlength=4).reshape(2, 2)
        return chi2_contingency(counts, correction=False).statistic if feature.std() and label.std() else 0

    expected = [max(statistic(feature, label) for label in truth.T) for feature in present.T]
    assert views.chi2_max(csr_array(present * 0.3), truth) == pytest.approx(expected)


@given(arrays(np.float32, (4, 5), elements=st.integers(-9, 9)), st.sampled_from([0.5, 1.0]))
def test_a_view_selects_then_takes_the_power_then_renormalises(features, power):
    kept = features[:, [0, 2, 3]]
    seen = views.View(np.array([0, 2, 3]), power).of(csr_array(features)).toarray()
    assert seen == pytest.approx(normalize(np.sign(kept) * abs(kept) ** power), abs=1e-6)


@pytest.mark.parametrize(("top_k", "kept"), [(1, [3]), (0.5, [1, 3]), (0.01, [3]), (99, [0, 1, 2, 3])])
def test_top_k_is_a_count_or_a_share(top_k, kept):
    assert views.top_columns(np.arange(4), np.array([1.0, 5.0, 2.0, 9.0]), top_k).tolist() == kept


def test_the_split_is_65_to_35_by_time_or_by_seed():
    assert [part.tolist() for part in split(100, True, 0)] == [list(range(65)), list(range(65, 100))]
    earlier, later = split(100, False, 1)
    assert (len(later), sorted([*earlier, *later])) == (35, list(range(100)))
    assert later.tolist() == split(100, False, 1)[1].tolist() != split(100, False, 2)[1].tolist()


def test_processes_give_the_same_model(problem):
    features = views.View(np.arange(20), 1.0).of(problem[0])
    alone, shared = (Solver(0, n_jobs).fit(features, problem[1], "l1", 3.0, None) for n_jobs in (1, 2))
    assert np.array_equal(alone.weights, shared.weights)
    assert np.array_equal(alone.bias, shared.bias)


def test_platt_scaling_finds_the_true_line():
    rng = np.random.default_rng(0)
    margins = rng.normal(size=(5000, 4))
    truth = rng.random(margins.shape) < expit(2 * margins - 1)
    margins[:, 0] = -np.inf  # a label that training never saw
    assert stacking.platt(margins, truth) == pytest.approx((2, -1), abs=0.1)


def test_stacking_predicts_a_label_from_its_companion():
    first = np.random.default_rng(0).random(400) < 0.5
    log_odds, truth = np.column_stack([np.where(first, 4.0, -4.0), np.zeros(400)]), np.column_stack([first, first])
    corrected = log_odds + stacking.stack(log_odds, truth).scores(expit(log_odds))
    assert np.array_equal(corrected > 1, truth)


def test_without_independence_labels_that_come_together_change_the_choice():
    """All three labels or none: nothing is the best answer, though each label is 40% likely."""
    features, truth = csr_array(np.ones((100, 1), np.float32)), np.repeat(np.arange(100)[:, None] < 40, 3, axis=1)
    probabilities, sizes = np.full((1, 3), 0.4), Sizes.learn(features, truth, Solver())
    assert decisions.decide(Decision(), probabilities).all()
    assert not decisions.decide_jointly(Decision(), probabilities, sizes, features[:1]).any()
    assert decisions.decide_jointly(Decision(at_least_one=True), probabilities, sizes, features[:1]).all()


def test_the_three_baselines():
    probabilities, truth = np.array([[0.6, 0.31, 0.1], [0.1, 0.1, 0.32]]), np.array([[1, 1, 0], [0, 0, 1]], bool)
    assert decisions.decide(Decision("threshold"), probabilities).tolist() == [[1, 0, 0], [0, 0, 0]]
    assert decisions.decide(Decision("threshold", True), probabilities).tolist() == [[1, 0, 0], [0, 0, 1]]
    assert decisions.with_best_threshold(Decision(), probabilities, truth).threshold == 0.3
