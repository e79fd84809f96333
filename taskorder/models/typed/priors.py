"""The weights that hold on most forms, until a form's own records say otherwise. They name no trade's words."""

from functools import cache

import numpy as np

from taskorder.models.typed.features import TABLE_SIZE, position_of
from taskorder.models.typed.finder import NO_CANDIDATE
from taskorder.runtime.arrays import Floats

_Weights = dict[str, float | list[float]]
"""By feature. A list has a weight for each of its numbers, from 0."""

_OF_ALL: _Weights = {
    "words of its name before": [0, 0.7, 1.2, 1.5],
    "words of its name in the label": [0, 1.5, 2.5, 3],
    "words of its name over it": [0, 0.7, 1.7, 2],
    "right after its name": 0.7,
    "labelled by just its name": 0.7,
    "part of a word": -1.5,
    "not in the text": -1,
    "same as another answer": -1,
    **{f"goes with another answer in 4/4 of {count}": 2.0 + count for count in (1, 2, 3)},
    **{f"goes with another answer in {share}/4 of {count}": float(share) for share in (2, 3) for count in (2, 3)},
}
_OF_NUMBERS: _Weights = {
    NO_CANDIDATE: 2,
    "edges in a date": [-3, -3],
    "bare digits": -2,
    "grouped by spaces": -2,
    "another decimal mark": -4,
    "negative": -1.5,
    "larger values": [1.2, 0.8, 0.3],
    "sum of two others": 0.7,
    "whole digits": [-1.5],
}
_OF_DAYS: _Weights = {
    NO_CANDIDATE: -1.5,
    "in another order": -2.5,
    "read as dmy": 0.3,
    "unlike the other dates": -4.5,
    "seldom a date": -3,
    "values before it": [0.7, 0.3],
}
_OF_PHRASES: _Weights = {
    NO_CANDIDATE: 4,
    "edges in a date": [-1.5, -3],
    "mentioned": 5,
    "misspelling": -3,
    "beside a mention": [-1.5, -1, -1],
    "mention beside a mention": [-1.5],
    "length unusual by": [1, 0.5, 0, -0.5, -1.5, -2.5],
    "letters": [0, -3, -2, -1],
    "line": [1.5, 1, 0.7, 0.5, 0.3, 0.2],
    "whole cells": 1.5,
    "after a colon": 0.5,
    "before a colon": -2,
    "further line": -0.4,
    "ends dangling": -1.5,
    "follows a dangling end": -1,
    "last line has a label": -2.5,
    "has a colon": -2,
    "has its name": -1.5,
    "has an open bracket": -2,
    "has a wide gap": -1.5,
    "cuts a name short at its start": -1,
    "cuts a name short at its end": -1,
    "familiar words": [0, 0, 0.5, 1],
    "familiar first line": [-1],
    "familiar last line": [-1],
}
_OF_IDS: _Weights = _OF_PHRASES | {"codes": 2, "figures": [-3], "line": [0.5] * 8, "whole cells": 0.5}
_BY_SORT = {"amounts": _OF_NUMBERS, "days": _OF_DAYS, "phrases": _OF_PHRASES, "ids": _OF_IDS}


@cache
def prior_weights(sort: str) -> Floats:
    """Return the table for a notation's name, or for "ids". Callers must not change it."""
    table = np.zeros(TABLE_SIZE, np.float32)
    for name, weights in (_OF_ALL | _BY_SORT[sort]).items():
        for number, weight in enumerate(np.atleast_1d(weights)):
            table[position_of(name, number)] = weight
    return table
