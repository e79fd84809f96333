"""Binary linear classifiers, from the copy of LibLinear that scikit-learn ships."""

import warnings
from dataclasses import dataclass
from threading import Lock

import numpy as np
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from taskorder.runtime.arrays import Bools, Floats, Sparse

# LibLinear's own defaults. scikit-learn's tolerances are far tighter, and slower.
_TOLERANCES = {"l2": 0.1, "l1": 0.01, "svm": 0.1}
_MOST_ITERATIONS = 100
_one_at_a_time = Lock()  # LibLinear has one random generator for all threads


def for_liblinear(matrix: Sparse) -> Sparse:
    """The matrix in the types that LibLinear takes, so that it is not converted again for each fit."""
    indices = matrix.indices.astype(np.int32)
    starts = matrix.indptr.astype(np.int32)
    return csr_array((matrix.data.astype(float), indices, starts), shape=matrix.shape)


@dataclass(frozen=True)
class LibLinear:
    learner: str
    """"svm", or "l1" or "l2" for logistic regression with that penalty."""
    cost: float
    seed: int

    def fit(self, features: Sparse, truth: Bools, record_weights: Floats | None = None) -> tuple[Floats, float]:
        """The weights and the bias. `features` come from `for_liblinear`, and `truth` has both outcomes."""
        estimator = self._estimator()
        with (
            _one_at_a_time,
            config_context(assume_finite=True, skip_parameter_validation=True),
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),  # the limit is deliberate
        ):
            estimator.fit(features, truth, sample_weight=record_weights)
        return estimator.coef_[0], estimator.intercept_[0]

    def _estimator(self) -> LinearSVC | LogisticRegression:
        shared = {
            "C": self.cost,
            "dual": self.learner != "l1",
            "tol": _TOLERANCES[self.learner],
            "max_iter": _MOST_ITERATIONS,
            "random_state": self.seed % 2**32,
        }
        if self.learner == "svm":
            return LinearSVC(**shared)
        return LogisticRegression(solver="liblinear", l1_ratio=int(self.learner == "l1"), **shared)
