"""Binary linear classifiers, from the copy of LibLinear that scikit-learn ships."""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
from scipy.sparse import csr_array
from sklearn.svm import _liblinear

from taskorder.runtime.arrays import Bools, Floats, Sparse

# LibLinear's -s, and its own default for -e. scikit-learn's tolerances are far tighter, and slower.
_SOLVERS = {"l2": (7, 0.1), "l1": (6, 0.01), "svm": (1, 0.1)}
_MOST_ITERATIONS = 100
_one_at_a_time = Lock()  # LibLinear has one random generator for all threads


def for_liblinear(matrix: Sparse) -> Sparse:
    """The matrix in the types that LibLinear takes, so that it is not converted again for each fit."""
    indices = matrix.indices.astype(np.int32)
    starts = matrix.indptr.astype(np.int32)
    return csr_array((matrix.data.astype(np.float32, copy=False), indices, starts), shape=matrix.shape)


@dataclass(frozen=True)
class LibLinear:
    learner: str
    """"svm", or "l1" or "l2" for logistic regression with that penalty."""
    cost: float
    seed: int

    def fit(self, features: Sparse, truth: Bools, record_weights: Floats | None = None) -> tuple[Floats, float]:
        """The weights and the bias. `features` come from `for_liblinear`, and `truth` has both outcomes."""
        solver, tolerance = _SOLVERS[self.learner]
        # scikit-learn's estimators take longer to check the same features again than a small fit takes.
        # So this calls what they call, and a test holds the two equal.
        with _one_at_a_time:
            _liblinear.set_verbosity_wrap(0)
            [weights], _ = _liblinear.train_wrap(
                X=features,
                Y=truth.astype(float),
                is_sparse=True,
                solver_type=solver,
                eps=tolerance,
                bias=1.0,
                C=self.cost,
                class_weight=np.ones(2),
                max_iter=_MOST_ITERATIONS,
                random_seed=self._drawn_seed,
                epsilon=0.0,
                sample_weight=np.ones(len(truth)) if record_weights is None else np.array(record_weights, float),
            )
        return weights[:-1], weights[-1]

    @cached_property
    def _drawn_seed(self) -> int:
        return int(np.random.RandomState(self.seed % 2**32).randint(2**31 - 1))
