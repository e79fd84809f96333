"""Ω by Algorithm 1 of Lad, Ghani, Yang and Kisiel, "Toward Optimal Ordering of Prediction Tasks"."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from taskorder.ordering import rules
from taskorder.runtime.arrays import Bools, Floats, Ints
from taskorder.runtime.progress import Progress, silent
from taskorder.runtime.threads import in_parallel
from taskorder.scoring.metrics import Metric, Tally, tally
from taskorder.scoring.replay import Replayer

_REPLAYS = 16_000
_REPEATS_A_TYPED_ORDER = 30
"""Typed steps are slow to rank, so where they are many a record keeps their order for this many repeats."""


@dataclass(frozen=True, eq=False)
class Preferences:
    omega: Floats
    """(fields, fields) The benefit of asking one field before another."""
    errors: Floats
    """The standard errors of `margins`."""

    @cached_property
    def stands_out(self) -> Bools:
        """Whether a margin is more than two standard errors from zero."""
        return np.asarray(np.abs(self.margins) > 2 * self.errors + 1e-12)

    @cached_property
    def margins(self) -> Floats:
        """Ω′: what one way round gains over the other."""
        return self.omega - self.omega.T

    def within(self, phases: Ints) -> "Preferences":
        """Return these with no preference between fields of two phases, which have only one way round."""
        earlier = phases[:, None] < phases
        return Preferences(np.where(earlier.T, self.omega.T, self.omega), self.errors * ~(earlier | earlier.T))


def usual_repeats(records: int) -> int:
    return int(np.clip(_REPLAYS / records / 2, 3, 20))


def by_replay(
    replayer: Replayer,
    metrics: Collection[Metric],
    repeats: int,
    seed: int,
    progress: Progress = silent,
    *,
    as_published: bool = False,
) -> dict[Metric, Preferences]:
    """Ω[i, j] is the metric over all replays, in random orders, in which field i came before field j.

    Records differ far more than orders do. So each order is paired with its reverse, which puts every record
    on both sides of every pair, and the records' own differences cancel. Their counts are pooled, as the metrics do.
    `as_published` does neither: it takes the mean of each replayed record's own score, as the paper's algorithm does.
    Fields are shuffled within their phases, as no form asks them otherwise.
    """
    rng, fields = np.random.default_rng(seed), len(replayer.layout)
    pools = {metric: _Pool(fields) for metric in metrics}
    first, second = np.triu_indices(fields, 1)

    def try_orders(orders: Ints) -> tuple[list[Tally], Floats]:
        replay, positions = replayer.replay(orders), orders.argsort(axis=1)
        tallies = [tally(replay, metric) for metric in pools]
        tallies = [counted.by_record() for counted in tallies] if as_published else tallies
        return tallies, (positions[:, first] < positions[:, second]).astype(float)

    lots = rng.random((repeats, len(replayer), fields))
    slow = [position for position, column in replayer.typed.items() if not column.has_few_orders]
    lots[:, :, slow] = lots[:, :, slow][np.arange(repeats) // _REPEATS_A_TYPED_ORDER]
    phases = rules.phases_of(replayer.form)
    signs = (1,) if as_published else (1, -1)
    trials = [(2 * phases + sign * drawn).argsort(axis=1) for drawn in lots for sign in signs]
    for done, (tallies, in_order) in enumerate(in_parallel(try_orders, trials), 1):
        progress(done / len(trials), "Trying orders on held-out records")
        for pool, counted in zip(pools.values(), tallies, strict=True):
            pool.add(counted, in_order)
    return {metric: pool.preferences().within(phases) for metric, pool in pools.items()}


class _Pool:
    """Sums over replays for each pair of fields i < j: over those with i first, and over all."""

    def __init__(self, fields: int) -> None:
        self._fields, self._replays = fields, 0
        self._sums: Floats = np.zeros(())
        self._influences: Floats = np.zeros(())

    def add(self, counted: Tally, in_order: Floats) -> None:
        """`in_order` is (records, pairs)."""
        and_all = np.column_stack([in_order, np.ones(len(in_order))])
        self._sums = self._sums + np.stack([counted.earned.T @ and_all, counted.possible.T @ and_all]).swapaxes(1, 2)
        self._influences = self._influences + counted.influence()[:, None] * (2 * in_order - 1)
        self._pooled, self._replays = counted.pooled, self._replays + 1

    def preferences(self) -> Preferences:
        pairs, (omega, errors) = np.triu_indices(self._fields, 1), np.zeros((2, self._fields, self._fields))
        forward, total = self._sums[:, :-1], self._sums[:, -1:]
        backward = total - forward
        omega[pairs], omega.T[pairs] = self._pooled(*forward), self._pooled(*(backward * (backward[1] > 1e-9)))
        # Each side of a pair holds half of the replays. A record's replays are not independent, so they go together.
        errors[pairs] = errors.T[pairs] = (
            self._influences.std(axis=0) * len(self._influences) ** 0.5 * 2 / self._replays
        )
        return Preferences(omega, errors)
