"""What an order must obey: some items before others, some at given positions, and some together.

This is scheduling with one time slot for each item. Taking the earliest deadline first finds an order
whenever there is one, so it also tells whether a beginning can be completed.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from taskorder.runtime.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Constraints:
    before: Bools
    """(items, items) Whether one must precede the other, directly or through others."""
    pinned: Mapping[int, int]
    """Positions from 0, by item."""
    groups: tuple[frozenset[int], ...] = ()
    """Items that stay together. Two groups are apart, or one is within the other. No item is pinned beside them."""

    @classmethod
    def of(
        cls,
        items: int,
        before: Iterable[tuple[int, int]] = (),
        pinned: Mapping[int, int] | None = None,
        groups: Iterable[frozenset[int]] = (),
    ) -> "Constraints":
        direct = np.zeros((items, items), bool)
        for first, second in before:
            direct[first, second] = True
        together = tuple(sorted({group for group in groups if 1 < len(group) < items}, key=_smallest_first))
        for group in together:  # what comes before or after one of a group does so for all of it
            inside = np.isin(np.arange(items), list(group))
            direct[np.ix_(inside, ~inside)] = direct[np.ix_(inside, ~inside)].any(axis=0)
            direct[np.ix_(~inside, inside)] = direct[np.ix_(~inside, inside)].any(axis=1, keepdims=True)
        if direct.any():
            from scipy.sparse.csgraph import shortest_path  # slow to load, and most forms have no rules

            direct = np.isfinite(shortest_path(direct, unweighted=True)) @ direct
        return cls(direct, dict(pinned or {}), together)

    def __len__(self) -> int:
        return len(self.before)

    @property
    def is_free(self) -> bool:
        return not self.pinned and not self.groups and not self.before.any()

    @property
    def is_possible(self) -> bool:
        return not self.before.diagonal().any() and self._can_complete([])

    def allows(self, order: Sequence[int]) -> bool:
        positions = np.argsort(order)
        return (
            not np.tril(self.before[np.ix_(order, order)]).any()
            and all(order[position] == item for item, position in self.pinned.items())
            and all(np.ptp(positions[list(group)]) < len(group) for group in self.groups)
        )

    def build(self, wishes: Callable[[list[int]], Iterable[int]]) -> list[int]:
        """Place one item at a time: the first that may come next of `wishes(placed)`, which ranks the others."""
        placed: list[int] = []
        waiting_for = self.before.sum(axis=0)
        while len(placed) < len(self):
            ready = (int(item) for item in wishes(placed) if not waiting_for[item] and item not in placed)
            if begun := self._unfinished_group(placed):
                ready = (item for item in ready if item in begun)
            placed.append(next(item for item in ready if not self.pinned or self._can_complete([*placed, item])))
            waiting_for -= self.before[placed[-1]]
        return placed

    def nearest(self, wished: Iterable[int]) -> list[int]:
        """The wished order, with items put off or brought forward only as far as they must be."""
        ranking = [int(item) for item in wished]
        return ranking if self.is_free else self.build(lambda placed: ranking)

    def _unfinished_group(self, placed: list[int]) -> frozenset[int] | None:
        """Find the smallest group that is begun and not complete."""
        return next((each for each in self.groups if 0 < len(each.intersection(placed)) < len(each)), None)

    @cached_property
    def _windows(self) -> tuple[Ints, Ints]:
        """Each item's earliest and latest position."""
        earliest, latest = np.zeros(len(self), int), np.full(len(self), len(self) - 1)
        for item, position in self.pinned.items():
            earliest[item] = latest[item] = position
        by_depth = np.argsort(self.before.sum(axis=0))
        for item in by_depth:
            earliest[item] = (earliest[self.before[:, item]] + 1).max(initial=earliest[item])
        for item in by_depth[::-1]:
            latest[item] = (latest[self.before[item]] - 1).min(initial=latest[item])
        return earliest, latest

    def _can_complete(self, placed: list[int]) -> bool:
        earliest, latest = self._windows
        if placed and not earliest[placed[-1]] < len(placed) <= latest[placed[-1]] + 1:
            return False
        remaining = np.ones(len(self), bool)
        remaining[placed] = False
        for position in range(len(placed), len(self)):
            ready = np.flatnonzero(remaining & (earliest <= position))
            if not len(ready) or latest[ready].min() < position:
                return False
            remaining[ready[latest[ready].argmin()]] = False
        return True


def _smallest_first(group: frozenset[int]) -> tuple[int, int]:
    return len(group), min(group)
