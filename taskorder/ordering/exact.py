"""The optimum of the paper's equation 2.1, with no pairwise approximation.

A field's score depends on the set of fields before it, and not on their order. So for a metric that adds up
over fields, scoring each field after each set is enough.
"""

from collections.abc import Collection

import numpy as np

from taskorder.errors import InputError
from taskorder.ordering import subsets
from taskorder.ordering.constraints import Constraints
from taskorder.runtime.progress import Progress, silent
from taskorder.scoring.metrics import ADDITIVE, Metric, by_field
from taskorder.scoring.replay import Replayer

MAX_FIELDS = 16
"""Each further field doubles the work."""


def best_orders(
    replayer: Replayer, metrics: Collection[Metric], constraints: Constraints, progress: Progress = silent
) -> dict[Metric, list[int]]:
    fields = len(replayer.layout)
    if fields > MAX_FIELDS:
        raise InputError(f"Trying every order works for up to {MAX_FIELDS} fields, and this form has {fields}.")
    if not set(metrics) <= set(ADDITIVE):
        raise InputError(f"Trying every order needs a metric that adds up over fields: {', '.join(ADDITIVE)}.")
    gains = {metric: np.zeros((2**fields, fields)) for metric in metrics}
    for subset in range(2**fields - 1):
        known = (subset >> np.arange(fields) & 1).astype(bool)
        if not constraints.before[np.ix_(~known, known)].any():
            progress(subset / 2**fields, "Trying each field after each set of other fields")
            replay = replayer.replay_knowing(known)
            for metric in metrics:
                gains[metric][subset] = by_field(replay, metric)[0].sum(axis=0)
    return {metric: subsets.best_order(gains[metric], constraints) for metric in metrics}
