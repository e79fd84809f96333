"""One LibLinear model for one label, from the copy of LibLinear that scikit-learn ships."""

import warnings
from contextlib import suppress

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from taskorder.multilabel.method.recipe import Learner
from taskorder.runtime.arrays import Bools, Floats, Sparse

# LibLinear's -s, and its own default -e. scikit-learn's tolerances are far tighter, and slower.
_SOLVERS = {"l2": (7, 0.1), "l1": (6, 0.01), "svm": (1, 0.1)}
_MOST_ITERATIONS = 100


class Binary:
    """Its methods take features as `View.of` gives them, and return their weights followed by the bias."""

    def __init__(self, learner: Learner, cost: float, seed: int) -> None:
        self._learner, self._cost, self._seed = learner, cost, seed % 2**32
        self._solver, self._tolerance = _SOLVERS[learner]
        self._drawn_seed = np.random.RandomState(self._seed).randint(2**31 - 1)  # as the estimators draw it

    def fit(self, features: Sparse, present: Bools, weights: Floats) -> Floats:
        """On a few thousand records, the estimators spend most of their time checking the same features again."""
        if features.indices.dtype == features.indptr.dtype == np.int32:  # it would misread any other kind
            with suppress(ImportError, TypeError):  # the direct way is private, so a later scikit-learn may lack it
                return self.fit_directly(features, present, weights)
        return self.fit_estimator(features, present, weights)

    def fit_directly(self, features: Sparse, present: Bools, weights: Floats) -> Floats:
        from sklearn.svm._liblinear import set_verbosity_wrap, train_wrap

        set_verbosity_wrap(0)
        coefficients, _ = train_wrap(
            X=features,
            Y=present.astype(np.float64),
            is_sparse=True,
            solver_type=self._solver,
            eps=self._tolerance,
            bias=1.0,
            C=self._cost,
            class_weight=np.ones(2),
            max_iter=_MOST_ITERATIONS,
            random_seed=self._drawn_seed,
            epsilon=0.0,
            sample_weight=np.array(weights, np.float64),
        )
        return np.asarray(coefficients[0])

    def fit_estimator(self, features: Sparse, present: Bools, weights: Floats) -> Floats:
        shared = {"C": self._cost, "tol": self._tolerance, "max_iter": _MOST_ITERATIONS, "random_state": self._seed}
        if self._learner == "svm":
            model = LinearSVC(dual=True, **shared)
        else:
            is_l1 = self._learner == "l1"
            model = LogisticRegression(solver="liblinear", l1_ratio=int(is_l1), dual=not is_l1, **shared)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # validation judges the result
            model.fit(features, present, sample_weight=weights)
        return np.append(model.coef_[0], model.intercept_)
