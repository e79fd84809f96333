"""From probabilities to sets of labels."""

from dataclasses import replace

import numpy as np

from taskorder.multilabel.method.metrics import example_f
from taskorder.multilabel.method.recipe import Decision
from taskorder.multilabel.method.sizes import Sizes
from taskorder.runtime.arrays import Bools, Floats, Sparse
from taskorder.suggesting.f_optimal import best_counts, f_optimal_joint, highest

_THRESHOLDS = sorted((step / 40 for step in range(1, 40)), key=lambda threshold: abs(threshold - 0.5))
_JOINT_CELLS_AT_ONCE = 2_000_000


def decide(decision: Decision, probabilities: Floats) -> Bools:
    """For the rules that need nothing but the probabilities."""
    if decision.rule == "f_optimal":
        return highest(probabilities, best_counts(probabilities, decision.beta, fewest=int(decision.at_least_one)))
    chosen = probabilities >= decision.threshold
    if decision.at_least_one:
        chosen[np.arange(len(chosen)), probabilities.argmax(axis=1)] = True
    return chosen


def decide_jointly(decision: Decision, probabilities: Floats, sizes: Sizes, features: Sparse) -> Bools:
    chosen, step = np.empty(probabilities.shape, bool), max(1, _JOINT_CELLS_AT_ONCE // sizes.by_label.size)
    for start in range(0, len(chosen), step):
        rows = slice(start, start + step)
        joint, empty = sizes.joint(features[rows], probabilities[rows])
        chosen[rows] = f_optimal_joint(
            joint, np.full_like(empty, -1) if decision.at_least_one else empty, decision.beta
        )
    return chosen


def with_best_threshold(decision: Decision, probabilities: Floats, truth: Bools) -> Decision:
    """One threshold for all labels. Of equally good ones, the nearest to 0.5."""
    candidates = (replace(decision, rule="threshold", threshold=threshold) for threshold in _THRESHOLDS)
    return max(candidates, key=lambda each: example_f(decide(each, probabilities), truth, decision.beta).mean())
