"""Training the members of an ensemble."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from taskorder.multilabel.method import stacking, views
from taskorder.multilabel.method.linear import LabelModels, Solver
from taskorder.multilabel.method.recipe import Member
from taskorder.runtime.arrays import Bools, Floats, Sparse

FOLDS = 3
_SVMS_REMEMBERED = 3
_LEAST_WEIGHT = 1e-6  # LibLinear drops records that weigh nothing, and could then be left with one class


@dataclass(frozen=True, eq=False)
class Trained:
    view: views.View
    linear: LabelModels
    correction: LabelModels | None = None
    """The second stage of a stacked member."""
    seconds: float = 0.0
    """How long training took, or would have taken without an earlier member's help."""

    def probabilities(self, features: Sparse) -> Floats:
        log_odds = self.linear.scores(self.view.of(features))
        if self.correction:
            log_odds += self.correction.scores(expit(log_odds))
        return np.asarray(expit(log_odds))


def averaged(probabilities: Iterable[Floats]) -> Floats:
    return np.asarray(np.mean(list(probabilities), axis=0))


@dataclass(eq=False)
class Trainer:
    """Trains members on one set of records, oldest first, and shares what work it can between them."""

    features: Sparse
    truth: Bools
    solver: Solver
    _svms: dict[Member, tuple[Trained, Floats]] = field(default_factory=dict, init=False)

    def train(self, member: Member) -> Trained:
        if member.learner in ("l1", "l2"):
            start = time.perf_counter()
            view, features, truth, weights = self._prepared(member)
            linear = self.solver.fit(features, truth, member.learner, member.cost, weights)
            return Trained(view, linear, seconds=time.perf_counter() - start)
        svm, log_odds = self._svm(replace(member, learner="svm"))
        if member.learner == "svm":
            return svm
        start = time.perf_counter()
        correction = stacking.stack(log_odds, self.truth[-len(log_odds) :])
        return replace(svm, correction=correction, seconds=svm.seconds + time.perf_counter() - start)

    def _svm(self, member: Member) -> tuple[Trained, Floats]:
        """A calibrated SVM, and each record's log-odds from a fold that left it out."""
        if member in self._svms:
            return self._svms[member]
        start = time.perf_counter()
        view, features, truth, weights = self._prepared(member)
        margins = np.empty(truth.shape, np.float32)
        folds = np.random.default_rng(self.solver.seed).permutation(len(truth)) % FOLDS
        for held in (folds == fold for fold in range(FOLDS)):
            rest = None if weights is None else weights[~held]
            margins[held] = self.solver.fit(features[~held], truth[~held], "svm", member.cost, rest).scores(
                features[held]
            )
        slope, shift = stacking.platt(margins, truth)
        whole = self.solver.fit(features, truth, "svm", member.cost, weights)
        linear = LabelModels(slope * whole.weights, slope * whole.bias + shift)
        if len(self._svms) == _SVMS_REMEMBERED:
            del self._svms[next(iter(self._svms))]
        self._svms[member] = Trained(view, linear, seconds=time.perf_counter() - start), slope * margins + shift
        return self._svms[member]

    def _prepared(self, member: Member) -> tuple[views.View, Sparse, Bools, Floats | None]:
        columns = views.used_columns(self.features)
        if member.top_k is not None:
            columns = views.top_columns(columns, self._merit, member.top_k)
        view, count = views.View(columns, member.power), math.ceil(member.recent * len(self.truth))
        weights = None if member.half_life is None else recency_weights(count, member.half_life)
        return view, view.of(self.features[-count:]), self.truth[-count:], weights

    @cached_property
    def _merit(self) -> Floats:
        return views.chi2_max(self.features, self.truth)


def recency_weights(records: int, half_life: float) -> Floats:
    """Oldest first. They average 1, so that the cost keeps its meaning.

    >>> (recency_weights(3, half_life=1 / 3) * 7 / 3).round(3).tolist()
    [1.0, 2.0, 4.0]
    """
    weights = np.maximum(0.5 ** (np.arange(records)[::-1] / (half_life * records)), _LEAST_WEIGHT)
    return np.asarray(weights / weights.mean())
