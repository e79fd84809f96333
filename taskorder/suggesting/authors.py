"""Keeping one careless person from teaching the form.

When a team's habits change, everyone's answers leave the model's expectations together. When one person's answers
leave them and the others' do not, that person's records count for little in that field, until they agree again.
"""

from collections.abc import Sequence

import numpy as np

from taskorder.runtime.arrays import Bools, Floats, Sparse

_OWN_HALF_LIFE = 10
_PRESENCE_HALF_LIFE = 200
_PRIOR_RECORDS = 3
_FREE_SHORTFALL = 0.7
"""Down to this share of the others' agreement with the model, a person counts in full."""
_STEEPNESS = 6


class Authors:
    def __init__(self, names: Sequence[str | None]) -> None:
        """The author of each lesson, oldest first."""
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        self._count = len(numbers)
        self._of = np.array([numbers[name] for name in names])
        by_author = np.argsort(self._of, kind="stable")
        own_ages = np.empty(len(names))
        own_ages[by_author] = np.cumsum(np.bincount(self._of))[self._of[by_author]] - np.arange(len(names)) - 1
        self._own_recency = 0.5 ** (own_ages / _OWN_HALF_LIFE)
        self._presence = 0.5 ** (np.arange(len(names))[::-1] / _PRESENCE_HALF_LIFE)

    def trust(self, given: Sparse, expected: Sparse, answered: Bools) -> Floats:
        """(lessons,) How much each counts in one field. The matrices are (values + 1, lessons)."""
        if self._count < 2:
            return answered.astype(np.float32)
        agreement = given.multiply(expected).sum(axis=0) / given.sum(axis=0).clip(1)
        weights = self._own_recency * answered
        records = self._totals(weights)
        agreed = self._totals(weights * agreement)
        present = self._totals(weights * self._presence)
        present_agreed = self._totals(weights * self._presence * agreement)
        own = agreed / records.clip(1e-9)
        others = _shrunk(present_agreed.sum() - present_agreed, present.sum() - present, own)
        standing = (_shrunk(agreed, records, others) + 0.01) / (_FREE_SHORTFALL * others + 0.01)
        return np.asarray(standing.clip(max=1)[self._of] ** _STEEPNESS * answered, np.float32)

    def _totals(self, amounts: Floats) -> Floats:
        """(authors,)"""
        return np.bincount(self._of, amounts).astype(float)


def _shrunk(total: Floats, count: Floats, usual: Floats) -> Floats:
    """A mean that stays near the usual one while it rests on few records."""
    return np.asarray((total + _PRIOR_RECORDS * usual) / (count + _PRIOR_RECORDS))
