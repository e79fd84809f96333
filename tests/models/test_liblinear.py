import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from taskorder.models.liblinear import LibLinear, for_liblinear


@pytest.mark.parametrize("learner", ["l2", "l1", "svm"])
def test_the_feature_that_decides_gets_the_largest_weight(learner):
    features = np.random.default_rng(0).random((200, 6))
    weights, _ = LibLinear(learner, 3, seed=2**40).fit(for_liblinear(csr_array(features)), features[:, 4] > 0.5)
    assert weights.argmax() == 4


def test_records_count_by_their_weights():
    features = for_liblinear(csr_array((40, 1)))
    truth = np.arange(40) < 10
    _, bias = LibLinear("l2", 1, seed=0).fit(features, truth, np.where(truth, 9.0, 1.0))
    assert bias == pytest.approx(np.log(90 / 30), abs=0.15)


@pytest.mark.parametrize(
    ("learner", "estimator"),
    [
        ("l2", LogisticRegression(solver="liblinear", dual=True, tol=0.1)),
        ("l1", LogisticRegression(solver="liblinear", l1_ratio=1, tol=0.01)),
        ("svm", LinearSVC(dual=True, tol=0.1)),
    ],
)
def test_the_weights_are_those_of_the_public_estimator(learner, estimator):
    dense = np.random.default_rng(0).random((100, 4))
    features, truth = for_liblinear(csr_array(dense)), dense[:, 2] > 0.5
    estimator.set_params(C=0.5, random_state=7).fit(features, truth)
    weights, bias = LibLinear(learner, 0.5, seed=7).fit(features, truth)
    assert [*weights, bias] == pytest.approx([*estimator.coef_[0], *estimator.intercept_])
