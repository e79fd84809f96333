"""The paper's measure of effort, and the preselection that makes it least."""

from typing import TypeVar

import numpy as np

from taskorder.arrays import Bools, Floats, Ints

ADDITION_COST = 2
DELETION_COST = 1

_Count = TypeVar("_Count", int, Ints)


def effort(additions: _Count, deletions: _Count) -> _Count:
    return ADDITION_COST * additions + DELETION_COST * deletions


def preselect(probabilities: Floats, single: bool) -> Bools:
    """(records, values): the values that are expected to save more effort than they cost."""
    worthwhile: Bools = probabilities > DELETION_COST / (ADDITION_COST + DELETION_COST)
    if single and probabilities.size:
        worthwhile &= np.arange(probabilities.shape[1]) == probabilities.argmax(axis=1, keepdims=True)
    return worthwhile
