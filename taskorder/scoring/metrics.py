"""The paper's five metrics. docs/methods.md defines them.

Each is a ratio of sums over records, or for MacroF1 a mean of such ratios, one for each value. So one `Tally`
gives a metric for any subset or resample of the records.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.sparse import csr_array

from taskorder.runtime.arrays import Floats, Sparse, keep_entries, row_of_each_entry
from taskorder.scoring.replay import Replay


class Metric(StrEnum):
    MICRO_F1 = "MicroF1"
    MACRO_F1 = "MacroF1"
    MAP = "MAP"
    UTILITY = "UTILITY"
    UTILITY_W = "UTILITY-W"

    @property
    def key(self) -> str:
        """Its name in JSON."""
        return self.name.lower()

    @property
    def meaning(self) -> str:
        """What it measures, in words that fit within a sentence."""
        return {
            Metric.MICRO_F1: "how well the ticks match",
            Metric.MACRO_F1: "how well the ticks match, rare values alike",
            Metric.MAP: "how high the right values rank",
            Metric.UTILITY: "effort saved",
            Metric.UTILITY_W: "effort saved, where long lists count more",
        }[self]


ADDITIVE = (Metric.UTILITY, Metric.UTILITY_W, Metric.MAP)
"""These add up over fields, since what they divide by does not depend on the suggestions."""


@dataclass(frozen=True, eq=False)
class Tally:
    earned: Sparse
    """(records, ratios)"""
    possible: Sparse
    weights: Floats
    """(ratios,)"""

    @property
    def value(self) -> float:
        return float(self.pooled(self.earned.sum(axis=0), self.possible.sum(axis=0)))

    def pooled(self, earned: Floats, possible: Floats) -> Floats:
        """The metric from sums (..., ratios). A ratio with nothing to earn is left out."""
        weights = self.weights * (possible > 0)
        return np.asarray((weights * earned / possible.clip(1e-300)).sum(axis=-1) / weights.sum(axis=-1).clip(1e-300))

    def by_record(self) -> "Tally":
        """Return the tally whose value is the mean of the records' own scores. One with nothing to earn has none."""
        possible = keep_entries(self.possible, self.possible.data > 0)
        inverse = csr_array((1 / possible.data, possible.indices, possible.indptr), possible.shape)
        weights = possible.sign() @ self.weights
        scores = self.earned.multiply(inverse) @ self.weights / weights.clip(1e-300)
        return Tally(csr_array(scores[:, None]), csr_array((weights > 0)[:, None].astype(float)), np.ones(1))

    def influence(self) -> Floats:
        """(records,) How far each record moves the metric, to first order. Their spread gives standard errors."""
        possible = self.possible.sum(axis=0).clip(1e-300)
        weights = self.weights * (possible > 1e-300)
        scale = weights / weights.sum().clip(1e-300) / possible
        return np.asarray(self.earned @ scale - self.possible @ (scale * self.earned.sum(axis=0) / possible))


def tally(replay: Replay, metric: Metric) -> Tally:
    if metric is Metric.MACRO_F1:
        earned, possible = 2 * replay.found, replay.truth + replay.ticked
        return Tally(earned.astype(float), possible.astype(float), _weights(replay)[replay.layout.owner])
    earned, possible = (csr_array(part.sum(axis=1, keepdims=True)) for part in by_field(replay, metric))
    return Tally(earned, possible, np.ones(1))


def score(replay: Replay, metric: Metric = Metric.UTILITY) -> float:
    return tally(replay, metric).value


def by_field(replay: Replay, metric: Metric) -> tuple[Floats, Floats]:
    """What was earned and what was possible, each (records, fields), for any metric but MacroF1."""
    if metric is Metric.MICRO_F1:
        earned, possible = 2 * replay.hits, replay.true + replay.preselected
    elif metric is Metric.MAP:
        earned, possible = _average_precision(replay), replay.true.clip(0, 1)
    else:
        settings = replay.suggester.form.settings
        addition = np.full(len(replay.layout), settings.addition_cost)
        if metric is Metric.UTILITY_W:
            addition *= np.log2(replay.vocabulary.clip(2))
        earned = addition * replay.hits - settings.deletion_cost * (replay.preselected - replay.hits)
        possible = addition * replay.true
    return earned * _weights(replay), possible * _weights(replay)


def _weights(replay: Replay) -> Floats:
    return np.array([field.effort_weight for field in replay.suggester.form.step_fields], float)


def _average_precision(replay: Replay) -> Floats:
    groups = row_of_each_entry(replay.truth) * len(replay.layout) + replay.layout.owner[replay.truth.indices]
    by_rank = np.lexsort((replay.ranks, groups))
    groups = groups[by_rank]
    true_so_far = np.arange(1, len(groups) + 1) - np.searchsorted(groups, groups)
    precisions = np.bincount(groups, true_so_far / replay.ranks[by_rank], replay.true.size)
    return np.asarray(precisions.reshape(replay.true.shape) / replay.true.clip(1))
