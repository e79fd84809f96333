"""Second stages. They learn from scores of records that the first stage did not train on."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from taskorder.multilabel.method.linear import LabelModels
from taskorder.runtime.arrays import Bools, Floats

_STACKING_PENALTY = 2.0
_STACKING_STEPS = 30


def platt(margins: Floats, truth: Bools) -> tuple[float, float]:
    """The slope and shift that turn SVM margins into log-odds. All labels share them, as rare ones could fit none."""
    known = np.isfinite(margins)
    inputs, outcomes = margins[known].astype(np.float64), truth[known]
    positives = int(outcomes.sum())
    # Platt's softened targets keep the slope finite where the margins separate perfectly.
    targets = np.where(outcomes, (positives + 1) / (positives + 2), 1 / (len(outcomes) - positives + 2))

    def loss(line: Floats) -> tuple[float, Floats]:
        value, errors = _log_loss(line[0] * inputs + line[1], targets)
        return value, np.array([errors @ inputs, errors.sum()])

    slope, shift = _minimum(loss, np.array([3.0, 0.0]), bounds=[(0.01, None), (None, None)])
    return float(slope), float(shift)


def stack(log_odds: Floats, truth: Bools) -> LabelModels:
    """A correction to each label's log-odds from the probabilities of all labels, which learns what goes together.

    It is logistic regression with the first stage as an offset. scikit-learn has no offsets, and without one the
    penalty would pull a rare label towards knowing nothing, not towards the first stage.
    """
    known, labels = np.isfinite(log_odds), truth.shape[1]
    inputs = np.column_stack([expit(log_odds), np.ones(len(truth), np.float32)])
    offsets, targets = np.where(known, log_odds, 0), truth.astype(np.float32)

    def loss(flat: Floats) -> tuple[float, Floats]:
        corrected = offsets + inputs @ flat.reshape(-1, labels).astype(np.float32)
        value, errors = _log_loss(corrected * known, targets)
        gradient = (inputs.T @ (errors * known)).ravel()
        return value + _STACKING_PENALTY / 2 * float(flat @ flat), gradient + _STACKING_PENALTY * flat

    flat = _minimum(loss, np.zeros((labels + 1) * labels), options={"maxiter": _STACKING_STEPS})
    weights = flat.reshape(-1, labels).astype(np.float32)
    return LabelModels(weights[:-1], weights[-1])


def _log_loss(log_odds: Floats, targets: Floats) -> tuple[float, Floats]:
    """Its sum, and its slope in each of the log-odds."""
    losses = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds))) - log_odds * targets
    return float(losses.sum(dtype=np.float64)), expit(log_odds) - targets


def _minimum(loss: Callable[[Floats], tuple[float, Floats]], start: Floats, **settings: object) -> Floats:
    with threadpool_limits(1):  # NumPy's and SciPy's threads take turns here, and spin while they wait
        return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", **settings).x)
