"""Binary relevance: one LibLinear model for each label, trained in parallel."""

import os
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from taskorder.models.liblinear import LibLinear, for_liblinear
from taskorder.multilabel.method.recipe import Learner
from taskorder.runtime.arrays import Bools, Floats, Sparse
from taskorder.runtime.processes import end_with

_LABELS_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class LabelModels:
    weights: Floats
    """(inputs, labels)"""
    bias: Floats
    """(labels,). It is infinite for a label that training saw never, or always."""

    def scores(self, inputs: Sparse | Floats) -> Floats:
        return np.asarray(inputs @ self.weights + self.bias, np.float32)


@dataclass(frozen=True)
class Solver:
    seed: int = 0
    n_jobs: int | None = None

    def fit(self, features: Sparse, truth: Bools, learner: Learner, cost: float, weights: Floats | None) -> LabelModels:
        """weights: how much each record counts, or None for all alike."""
        labels, present = truth.shape[1], truth.sum(axis=0)
        model = LabelModels(
            np.zeros((features.shape[1], labels), np.float32), np.where(present, np.inf, -np.inf).astype(np.float32)
        )
        varying = np.flatnonzero((present > 0) & (present < len(truth)))
        count = min(len(varying), max(effective_n_jobs(self.n_jobs), len(varying) // _LABELS_AT_ONCE))
        batches = [varying[start::count] for start in range(count)]  # strided, as common labels are slow and adjacent
        binary = LibLinear(learner, cost, self.seed)
        # Processes, because threads would share LibLinear's one random generator and so differ from run to run.
        parallel = Parallel(self.n_jobs, return_as="generator", initializer=end_with, initargs=(os.getpid(),))
        fitted = parallel(delayed(_fit_each)(binary, features, truth[:, batch], weights) for batch in batches)
        for batch, part in zip(batches, fitted, strict=True):
            model.weights[:, batch], model.bias[batch] = part.weights, part.bias
        return model


def _fit_each(binary: LibLinear, features: Sparse, truth: Bools, weights: Floats | None) -> LabelModels:
    features = for_liblinear(features)
    directions, biases = zip(*(binary.fit(features, present, weights) for present in truth.T), strict=True)
    return LabelModels(np.array(directions, np.float32).T, np.array(biases, np.float32))
