"""The stretches of a passage that could be a field's answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from taskorder.models.typed.features import Features, step_of
from taskorder.models.typed.passage import Passage
from taskorder.runtime.arrays import Ints


class Reading(NamedTuple):
    """One way to read some characters of a text as a number or a day."""

    start: int
    end: int
    key: str
    """What all spellings of its value share."""
    size: float
    features: tuple[str, ...]
    group: str
    """Sizes are compared within a group, so that a telephone number is no larger than a total."""


@dataclass(frozen=True, eq=False)
class Spans:
    first: Ints
    last: Ints
    """Positions in the passage's `order`."""
    features: Features
    """How each was found and read."""
    keys: Sequence[str] | None = None
    """None where a span's key is just its letters."""

    @classmethod
    def of(cls, passage: Passage, readings: Iterable[Reading]) -> Self:
        """Return them with features that compare each value with the others of its group."""
        found = sorted(readings)
        first = np.searchsorted(passage.ends, [reading.start for reading in found], "right")
        last = np.searchsorted(passage.starts, [reading.end for reading in found]) - 1
        ways = {way: number for number, way in enumerate(dict.fromkeys(reading.features for reading in found))}
        way_of = np.array([ways[reading.features] for reading in found], int)
        names = dict.fromkeys(name for way in ways for name in way)
        features = {name: np.array([name in way for way in ways])[way_of] for name in names}
        sizes = np.array([reading.size for reading in found])
        larger, smaller, before = np.zeros((3, len(found)), int)
        groups = np.array([reading.group for reading in found])
        for alike in (groups == group for group in np.unique(groups)):
            distinct, firsts, ranks = np.unique(sizes[alike], return_index=True, return_inverse=True)
            larger[alike], smaller[alike] = len(distinct) - 1 - ranks, ranks
            before[alike] = np.argsort(np.argsort(firsts))[ranks]
        _, firsts, values, times = np.unique(sizes, return_index=True, return_inverse=True, return_counts=True)
        lasts = np.zeros_like(firsts)
        np.maximum.at(lasts, values, np.arange(len(found)))
        # A total is also what was paid, so each place of a value speaks for its others.
        labels = passage.stems[passage.words_near(first, range(-2, 0))]
        features |= {
            "larger values": step_of(larger),
            "smaller values": smaller.clip(max=3),
            "values before it": step_of(before),
            "times": step_of(times[values]),
            "first label of its value:": labels[firsts[values]],
            "last label of its value:": labels[lasts[values]],
        }
        return cls(first, last, features, [reading.key for reading in found])

    def __len__(self) -> int:
        return len(self.first)

    def take(self, rows: Ints) -> "Spans":
        keys = self.keys and [self.keys[row] for row in rows.tolist()]
        return Spans(self.first[rows], self.last[rows], {name: own[rows] for name, own in self.features.items()}, keys)

    def keys_in(self, passage: Passage) -> Sequence[str]:
        if self.keys is not None:
            return self.keys
        starts, ends = passage.letter_starts[self.first].tolist(), passage.letter_starts[self.last + 1].tolist()
        return [passage.letters[start:end] for start, end in zip(starts, ends, strict=True)]

    def lengths_in(self, passage: Passage) -> Ints:
        """Return how many letters and digits each has."""
        return np.asarray(passage.letter_starts[self.last + 1] - passage.letter_starts[self.first])

    def rows_with(self, key: str, passage: Passage) -> Ints:
        rows: Ints = np.arange(len(self))
        if self.keys is None:
            rows = rows[self.lengths_in(passage) == len(key)]
        keys = self.keys or Spans(self.first[rows], self.last[rows], {}).keys_in(passage)
        return np.compress([own == key for own in keys], rows)
