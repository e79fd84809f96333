"""An order chosen for each record.

It starts from the fixed order, and puts off a field where this record has much to gain by waiting: the model
expects effort there, and other answers usually lessen that. Held-out records decide how far it may stray.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from taskorder.ordering import rules
from taskorder.runtime.arrays import Bools, Floats, Ints
from taskorder.runtime.threads import in_parallel
from taskorder.scoring.intervals import ratio_of_sums
from taskorder.scoring.metrics import Metric, by_field
from taskorder.scoring.replay import Replayer
from taskorder.suggesting.suggester import Situation, Suggester

_BOLDNESS = (40.0, 150.0)


@dataclass(frozen=True)
class Adaptation:
    boldness: float = 0
    """By how many places a field is put off for each addition that waiting may save. 0 is the fixed order."""
    reducibility: dict[int, float] = field(default_factory=dict)
    """By field id, the share of its effort that knowing all other answers removes."""


class Policy:
    def __init__(self, suggester: Suggester, order: Sequence[int], adaptation: Adaptation) -> None:
        """`order` holds positions among the choice fields, and obeys the form's rules."""
        form, self._suggester = suggester.form, suggester
        constraints, self._ranks = rules.constraints_of(form), np.argsort(order)
        shares = np.array([adaptation.reducibility.get(each.id, 0) * each.weight for each in form.choice_fields])
        self._delays = adaptation.boldness * shares / form.settings.addition_cost
        pinned = np.isin(np.arange(len(order)), list(constraints.pinned))  # these are never passed, either way
        self._before = (self._ranks[:, None] < self._ranks) & (constraints.before | pinned | pinned[:, None])

    def choose(self, situation: Situation, is_open: Bools) -> Ints:
        """(records,) The field to ask next, of those marked in `is_open` (records, fields)."""
        ready = is_open & ~(is_open @ self._before)
        places = np.where(ready, self._ranks, np.inf)
        best = np.full(len(places), np.inf)
        for each in np.argsort(self._ranks):
            if self._delays[each] and (places[:, each] < best).any():  # or it cannot win, so it needs no prediction
                probabilities = self._suggester.probabilities(situation, each)
                places[:, each] += self._delays[each] * self._suggester.expected_effort(probabilities, each)
            best = np.minimum(best, places[:, each])
        return np.asarray(places.argmin(axis=1))

    def orders(self, replayer: Replayer) -> Ints:
        """(records, fields) The order that each record would be asked in."""
        orders = np.tile(np.argsort(self._ranks), (len(replayer), 1))
        for batch in replayer.batches if self._delays.any() else ():
            known = np.zeros(orders[batch.rows].shape, bool)
            for step in range(len(self._ranks)):
                orders[batch.rows, step] = chosen = self.choose(batch.knowing(known), ~known)
                known[np.arange(len(known)), chosen] = True
        return orders


def learn(replayer: Replayer, order: Sequence[int]) -> Adaptation:
    """The boldness that gains most on these records. None, unless that gain is clearly more than chance."""
    fields = replayer.form.choice_fields
    shares = _reducibility(replayer)
    timid = Adaptation(0, {each.id: float(share) for each, share in zip(fields, shares, strict=True)})
    candidates = [replace(timid, boldness=boldness) for boldness in (0, *_BOLDNESS)]

    def earned(candidate: Adaptation) -> Floats:
        replay = replayer.replay(Policy(replayer.suggester, order, candidate).orders(replayer))
        return np.asarray(by_field(replay, Metric.UTILITY)[0].sum(axis=1))

    by_record = list(in_parallel(earned, candidates))
    gains = [ratio_of_sums(each - by_record[0]) for each in by_record]
    return candidates[np.argmax([gain.value if gain.is_clear else 0 for gain in gains])]


def _reducibility(replayer: Replayer) -> Floats:
    fields = len(replayer.layout)
    first, possible = by_field(replayer.replay_knowing(np.zeros(fields, bool)), Metric.UTILITY)
    last, _ = by_field(replayer.replay_last(), Metric.UTILITY)
    return np.asarray(((last - first).sum(axis=0) / (possible - first).sum(axis=0).clip(1e-9)).clip(0))
