"""What F-optimal inference needs in place of independence: how many labels a record has, given one of them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import eye_array, hstack
from scipy.special import expit, log_expit, softmax

from taskorder.multilabel.method.linear import LabelModels, Solver
from taskorder.multilabel.method.views import View, used_columns
from taskorder.runtime.arrays import Bools, Floats, Sparse

_SIZE_COST = 0.3  # low, as a record is repeated for each of its labels
_EMPTY_COST = 10.0
_MOST_NEGATIVE = -50.0


@dataclass(frozen=True, eq=False)
class Sizes:
    view: View
    by_record: LabelModels
    by_label: Floats
    """(labels, sizes): what each label adds to the log-odds of 1, 2, 3… labels in all."""
    empty: LabelModels

    @classmethod
    def learn(cls, features: Sparse, truth: Bools, solver: Solver) -> "Sizes":
        view, sizes = View(used_columns(features), power=1.0), truth.sum(axis=1)
        features, (records, labels) = view.of(features), np.nonzero(truth)
        pairs = hstack([features[records], eye_array(truth.shape[1], dtype=np.float32, format="csr")[labels]], "csr")
        outcomes = sizes[records, None] == np.arange(1, max(sizes.max(), 1) + 1)
        model = solver.fit(pairs, outcomes, "l2", _SIZE_COST, None)
        by_record, by_label = np.split(model.weights, [features.shape[1]])
        empty = solver.fit(features, sizes[:, None] == 0, "l2", _EMPTY_COST, None)
        return cls(view, LabelModels(by_record, model.bias), by_label, empty)

    def joint(self, features: Sparse, probabilities: Floats) -> tuple[Floats, Floats]:
        """The two arguments of `f_optimal_joint`."""
        features = self.view.of(features)
        log_odds = np.maximum(self.by_record.scores(features)[:, None] + self.by_label, _MOST_NEGATIVE)
        joint = probabilities[:, :, None] * softmax(log_expit(log_odds), axis=2)
        return joint, expit(self.empty.scores(features)[:, 0])
