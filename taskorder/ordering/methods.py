"""Every way to order the fields, under its name in the paper's table."""

from collections.abc import Mapping, Sequence

import numpy as np

from taskorder.ordering import lop
from taskorder.ordering.constraints import Constraints
from taskorder.ordering.entropy import Entropies
from taskorder.ordering.preferences import Preferences
from taskorder.ordering.solution import Solution
from taskorder.runtime.arrays import Ints
from taskorder.scoring.metrics import Metric

COND_ENTROPY = "LOP-CondEntropy"
DEC_ENTROPY = "DecEntropy"
EXPERT = "Expert"
RANDOM = "Random"
INFORMATION_GAIN = "GreedyInfoGain"
PAIRED = "LOP-UTILITY-Paired"
EXACT = "Exact-UTILITY"
ADAPTIVE = "Adaptive"

SOLVE_SECONDS = 10
_DISTINCT_RANDOM_ORDERS = 300


def lop_name(metric: Metric) -> str:
    return f"LOP-{metric}"


MEANINGS = {lop_name(metric): f"Best pairs for {metric.meaning}" for metric in Metric} | {
    COND_ENTROPY: "Best pairs for the least uncertainty, with no model",
    DEC_ENTROPY: "Most varied field first",
    EXPERT: "The file's order",
    RANDOM: "A random order for each record",
    INFORMATION_GAIN: "Most telling field first",
    PAIRED: "Best pairs for effort saved, with less noise, as forms learn them",
    EXACT: "Best of all allowed orders",
    ADAPTIVE: "The paired order, varied for each record",
}


def solve(preferences: Preferences, constraints: Constraints) -> Solution:
    """As in the paper, each pair has one arc: the way that Ω′ prefers, weighted by how much."""
    return lop.solve(preferences.margins.clip(0), constraints, SOLVE_SECONDS)


def fixed_orders(
    replayed: Mapping[Metric, Preferences],
    entropies: Entropies,
    constraints: Constraints,
    expert: Sequence[int] | None = None,
) -> dict[str, list[int]]:
    solved = {name: solve(each, constraints).order for name, each in to_solve(replayed, entropies).items()}
    return solved | baselines(entropies, constraints, expert)


def to_solve(replayed: Mapping[Metric, Preferences], entropies: Entropies) -> dict[str, Preferences]:
    return {lop_name(metric): each for metric, each in replayed.items()} | {COND_ENTROPY: entropies.preferences}


def baselines(
    entropies: Entropies, constraints: Constraints, expert: Sequence[int] | None = None
) -> dict[str, list[int]]:
    """The fixed orders that need no solver. Without an expert's order, the file's stands in for it."""
    return {
        DEC_ENTROPY: entropies.decreasing(constraints),
        EXPERT: constraints.nearest(expert or range(len(constraints))),
        INFORMATION_GAIN: entropies.by_information_gain(constraints),
    }


def random_orders(records: int, constraints: Constraints, seed: int) -> Ints:
    """(records, fields) An order for each record, so that the score is that of chance and not of one lucky draw."""
    drawn = records if constraints.is_free else min(records, _DISTINCT_RANDOM_ORDERS)
    orders = np.random.default_rng(seed).random((drawn, len(constraints))).argsort(axis=1)
    return np.resize([constraints.nearest(order) for order in orders], (records, len(constraints)))
