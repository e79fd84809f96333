"""A view of the features: the top k by χ²max, power-normalised, at unit length again."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from taskorder.multilabel.method.recipe import TopK
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse, row_of_each_entry

_LABELS_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class View:
    columns: Ints
    power: float

    def of(self, features: Sparse) -> Sparse:
        kept = features[:, self.columns]
        kept.eliminate_zeros()
        rows, sizes = row_of_each_entry(kept), np.abs(kept.data, dtype=np.float64) ** self.power
        sizes /= np.sqrt(np.bincount(rows, sizes**2))[rows]
        values = np.copysign(sizes, kept.data).astype(np.float32)
        return csr_array((values, kept.indices, kept.indptr), shape=kept.shape)


def used_columns(features: Sparse) -> Ints:
    """The features that some record has. A model needs one, so the first stands in if there is none."""
    return np.flatnonzero(np.bincount(features.indices)) if features.nnz else np.zeros(1, int)


def top_columns(columns: Ints, merit: Floats, top_k: TopK) -> Ints:
    count = max(1, round(top_k * len(columns))) if isinstance(top_k, float) else top_k
    return np.sort(columns[np.argsort(-merit[columns], kind="stable")[:count]])


def chi2_max(features: Sparse, truth: Bools) -> Floats:
    """(features,): the highest χ², over the labels, of the 2×2 table of a feature above zero against a label."""
    present = (features > 0).astype(np.float64).T.tocsr()
    records, having = len(truth), present.sum(axis=1)[:, None]
    merit = np.zeros(features.shape[1])
    for start in range(0, truth.shape[1], _LABELS_AT_ONCE):
        labels = truth[:, start : start + _LABELS_AT_ONCE].astype(np.float64)
        labelled = labels.sum(axis=0)
        excess = records * (present @ labels) - having * labelled
        spread = having * (records - having) * (labelled * (records - labelled))
        merit = np.maximum(merit, (records * excess**2 / np.maximum(spread, 1)).max(axis=1))
    return merit
