"""Orders and Ω from the records alone, with no model. A field's set of values counts as one outcome."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from taskorder.forms.records import Column, Records
from taskorder.forms.spelling import value_key
from taskorder.ordering.constraints import Constraints
from taskorder.ordering.preferences import Preferences
from taskorder.runtime.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Entropies:
    own: Floats
    """(fields,) H(i), in bits."""
    preferences: Preferences
    """Ω[i, j] = -H(j | i), over the records that answer both. Then Ω′[i, j] = H(i) - H(j)."""

    @classmethod
    def of(cls, records: Records) -> "Entropies":
        records = records.applicable()
        outcomes = [_outcomes(records.columns[field.id]) for field in records.form.step_fields]
        omega, errors = np.zeros((2, len(outcomes), len(outcomes)))
        for i, j in combinations(range(len(outcomes)), 2):
            if (both := (outcomes[i] >= 0) & (outcomes[j] >= 0)).any():
                first, second = outcomes[i][both], outcomes[j][both]
                joint, of_first, of_second = map(_surprise, (first * len(records) + second, first, second))
                omega[i, j], omega[j, i] = (of_first - joint).mean(), (of_second - joint).mean()
                errors[i, j] = errors[j, i] = (of_first - of_second).std() / both.sum() ** 0.5
        own = [_surprise(each[each >= 0]).mean() if (each >= 0).any() else 0 for each in outcomes]
        return cls(np.array(own, float), Preferences(omega, errors))

    def decreasing(self, constraints: Constraints) -> list[int]:
        return constraints.nearest(np.argsort(-self.own, kind="stable"))

    def by_information_gain(self, constraints: Constraints) -> list[int]:
        """Next comes the field that tells most about the open ones, beyond what any earlier field told."""
        gains = (self.own + self.preferences.omega).clip(0)
        np.fill_diagonal(gains, 0)

        def wishes(placed: list[int]) -> Ints:
            news = (gains - gains[placed].max(axis=0, initial=0)).clip(0)
            return np.lexsort([-np.delete(each, placed, axis=1).sum(axis=1) for each in (gains, news)])

        return constraints.build(wishes)


def _outcomes(column: Column) -> Ints:
    """A number for each distinct answer, and -1 for none given."""
    numbers: dict[str | frozenset[int], int] = {}
    by_cell = {
        cell: numbers.setdefault(value_key(cell) if isinstance(cell, str) else frozenset(cell), len(numbers))
        for cell in dict.fromkeys(column)
        if cell is not None
    }
    return np.array([by_cell.get(cell, -1) for cell in column], np.int64)


def _surprise(outcomes: Ints) -> Floats:
    _, which, counts = np.unique(outcomes, return_inverse=True, return_counts=True)
    return np.log2(len(outcomes) / counts)[which]
