"""What the values that training saw just once tell about values that it never saw."""

from dataclasses import dataclass

import numpy as np

from taskorder.models.archive import Parts
from taskorder.models.layout import Layout
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse, keep_entries

_FEWEST_FIRST_USES = 10
_PRIOR_RECORDS = 5
_OWN_WEIGHT = 0.5
"""A model takes a new value for no answer, and so offers what goes with the usual ones. That counts for this much."""


@dataclass(frozen=True, eq=False)
class Novelty:
    records: int
    rates: Floats
    """(fields,) The chance that an answer has a value that training never saw, by Good and Turing's estimate."""
    telling: Ints
    """The fields in which new values are common enough to tell something about the other answers."""
    beside: Floats
    """(telling, columns) How common each answer is in the records that have a new value there."""

    @classmethod
    def learn(cls, layout: Layout, answers: Sparse, has_text: bool) -> "Novelty":
        """A text already tells what a new value would, so a form that has one has no telling fields."""
        counts = answers.sum(axis=0)
        answered = layout.answered(answers)
        used_once = (counts == 1) & layout.is_value
        first_uses = layout.answered(keep_entries(answers, used_once[answers.indices]))
        rates = (first_uses.sum(axis=0) + 0.5) / (answered.sum(axis=0) + 1.5)
        telling = np.flatnonzero(first_uses.sum(axis=0) >= (np.inf if has_text else _FEWEST_FIRST_USES))
        with_new = first_uses[:, telling].T.astype(np.float32)
        shares = counts / answered.sum(axis=0).clip(1)[layout.owner]
        totals = (with_new @ answered)[:, layout.owner]
        beside = (with_new @ answers + _PRIOR_RECORDS * shares) / (totals + _PRIOR_RECORDS)
        return cls(answers.shape[0], rates.astype(np.float32), telling, beside.astype(np.float32))

    def leaving_room(self, probabilities: Floats, field: int) -> Floats:
        """A single-valued field's probabilities, less the chance of a new value. Doubt makes that chance larger."""
        rate = self.rates[field]
        doubt = 1 - probabilities.max(axis=1, keepdims=True)
        return np.asarray(probabilities / (1 + rate / (1 - rate) * (1.5 * doubt + rate)))

    def beside_new(self, probabilities: Floats, is_new: Bools, layout: Layout, field: int) -> Floats:
        """The probabilities, given which of the known answers (records, fields) are new values."""
        told = is_new[:, self.telling].astype(np.float32)
        if not told.any():
            return probabilities
        usual = told @ self.beside[:, layout.block(field)]
        return np.asarray((_OWN_WEIGHT * probabilities + usual) / (_OWN_WEIGHT + told.sum(axis=1, keepdims=True)))

    def to_parts(self) -> Parts:
        return dict(vars(self))
