"""One round of the paper's experiment: every method learns its order on one part, and is scored on another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from taskorder.evaluation import significance
from taskorder.forms.records import Records
from taskorder.models.layout import Layout
from taskorder.models.model import Model
from taskorder.ordering import exact, methods, rules, walk
from taskorder.ordering.entropy import Entropies
from taskorder.ordering.preferences import Preferences, by_replay
from taskorder.runtime.arrays import Floats, Ints
from taskorder.scoring.intervals import resampled
from taskorder.scoring.metrics import Metric, tally
from taskorder.scoring.replay import Replayer

_REPLAYS = 100_000
_MOST_REPLAYS_OF_A_RECORD = 50
_FEW_RECORDS = 1000
_EXACT_WORK = 1_600_000_000
_WORK_BESIDES_VALUES = 500
_FEWEST_FOR_EXACT = 200


@dataclass(frozen=True, eq=False)
class Round:
    names: list[str]
    draws: Floats
    """(methods, metrics, draws)"""
    wins: Ints
    """(methods, methods)"""


def records_for_exact(layout: Layout, available: int) -> int:
    """How many the exact search can afford, or 0 if those are too few. It is not timed, so results can be repeated."""
    affordable: int = _EXACT_WORK // (2 ** len(layout) * (layout.width + _WORK_BESIDES_VALUES))
    return min(affordable, available) if affordable >= _FEWEST_FOR_EXACT else 0


def play(model: Model, ordering: Records, test: Records, expert: Sequence[int], seed: int, test_seed: int) -> Round:
    """Rounds that test on the same records need the same `test_seed`, so that they resample them alike."""
    learner, tester = Replayer(model, ordering), Replayer(model, test)
    constraints = rules.constraints_of(ordering.form)
    plain, with_reverses = _preferences(model, ordering, seed)
    fixed = methods.fixed_orders(plain, Entropies.of(ordering), constraints, expert)
    greedy = fixed.pop(methods.INFORMATION_GAIN)  # the paper's own rows come first
    paired = methods.solve(with_reverses, constraints).order
    orders: dict[str, Ints | list[int]] = {
        **fixed,
        methods.RANDOM: methods.random_orders(len(test), constraints, seed + 1),
        methods.INFORMATION_GAIN: greedy,
        methods.PAIRED: paired,
    }
    if count := records_for_exact(learner.layout, len(ordering)):
        sample = Replayer(model, ordering.take(np.arange(count)))
        orders[methods.EXACT] = exact.best_orders(sample, [Metric.UTILITY], constraints)[Metric.UTILITY]
    adaptive_walk = walk.Walk(tester.suggester, paired, walk.learn(learner, paired))
    orders[methods.ADAPTIVE] = adaptive_walk.orders(tester)

    replays = [tester.replay(order) for order in orders.values()]
    draws = resampled([tally(replay, metric) for replay in replays for metric in Metric], test_seed)
    return Round(list(orders), draws.reshape(len(orders), len(Metric), -1), significance.wins(replays))


def _preferences(model: Model, records: Records, seed: int) -> tuple[dict[Metric, Preferences], Preferences]:
    """By the paper's algorithm for each metric, and by the paired one for UTILITY. Both replay equally often."""
    each_way = np.clip(_REPLAYS // len(records), 2, _MOST_REPLAYS_OF_A_RECORD) // 2
    copies = np.clip(_FEW_RECORDS // len(records), 1, each_way)  # one large replay is faster than many small ones
    replayer = Replayer(model, records.take(np.tile(np.arange(len(records)), copies)))
    repeats = int(each_way // copies)
    plain = by_replay(replayer, list(Metric), 2 * repeats, seed, as_published=True)
    return plain, by_replay(replayer, [Metric.UTILITY], repeats, seed)[Metric.UTILITY]
