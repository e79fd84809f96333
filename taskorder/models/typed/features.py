"""Features as positions in a table of weights, so that thousands of spans are scored at once.

A feature is a name with a whole number: a count, or the hash of a word. A name with a colon quotes the text, and one
that starts with "layout" holds for one sender's documents alone. Each of the three groups has its part of the table.
"""

import zlib
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from taskorder.runtime.arrays import Bools, Ints

Features: TypeAlias = Mapping[str, Ints | Bools]
"""By name, each span's number, or a row of them. With -1 or False, the span lacks the feature."""

_BITS = 17
GROUP_SIZE = 2**_BITS
TABLE_SIZE = 3 * GROUP_SIZE
ABSENT = 0
"""The position of every feature that is lacking. Its weight is 0."""
_MIXER = 0x9E3779B1


def hash_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def paired(first: Ints | int, second: Ints) -> Ints:
    """Return one number for each pair of numbers."""
    return np.asarray(((first + 1) * 1_000_003 + second) & 0xFFFFFFFF)


def step_of(counts: Ints) -> Ints:
    """Return counts in steps that widen as they grow.

    >>> step_of(np.array([0, 5, 6, 7, 8, 100])).tolist()
    [0, 5, 6, 6, 7, 10]
    """
    return np.where(counts < 6, counts, 3 + np.frexp(counts)[1])


@lru_cache(maxsize=4096)
def position_of(name: str, number: int = 0) -> int:
    """Return where one feature has its weight. One that is only true or false has the number 0."""
    salt, offset = _salt_and_offset(name)
    return offset + (((number + salt) * _MIXER & 0xFFFFFFFF) >> 32 - _BITS)


def positions_of(features: Features) -> Ints:
    """Return where the features have their weights, as (spans, columns)."""
    blocks = [np.atleast_2d(numbers.T) for numbers in features.values()]
    widths = [len(block) for block in blocks]
    numbers = np.concatenate(blocks, dtype=np.int64)
    numbers[np.repeat([block.dtype == bool for block in blocks], widths)] -= 1
    salts, offsets = np.repeat(np.array(list(map(_salt_and_offset, features)), np.uint32), widths, axis=0).T
    positions = ((numbers.astype(np.uint32) + salts[:, None]) * np.uint32(_MIXER) >> 32 - _BITS) + offsets[:, None]
    positions *= numbers >= 0
    return np.asarray(positions.view(np.int32).T)


@lru_cache(maxsize=4096)
def _salt_and_offset(name: str) -> tuple[int, int]:
    return hash_of(name), GROUP_SIZE * (2 if name.startswith("layout") else ":" in name)
