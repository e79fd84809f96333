"""The three ways to average the F-measure. Predicting nothing where nothing is true scores 1."""

import numpy as np

from taskorder.runtime.arrays import Bools, Floats
from taskorder.suggesting.f_optimal import precision_weight


def example_f(chosen: Bools, truth: Bools, beta: float = 1.0) -> Floats:
    """(records,): each record's own score. Their mean is the example-based F-measure."""
    alpha = precision_weight(beta)
    sizes = alpha * chosen.sum(axis=1) + (1 - alpha) * truth.sum(axis=1)
    return np.asarray(np.divide((chosen & truth).sum(axis=1), sizes, out=np.ones(len(sizes)), where=sizes > 0))


def micro_f1(chosen: Bools, truth: Bools) -> float:
    return float(example_f(chosen.reshape(1, -1), truth.reshape(1, -1))[0])


def macro_f1(chosen: Bools, truth: Bools) -> float:
    """The mean over the labels that are true or chosen at least once."""
    counted = (chosen | truth).any(axis=0)
    return float(example_f(chosen.T, truth.T)[counted].mean()) if counted.any() else 1.0
