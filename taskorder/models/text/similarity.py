"""Finding the past records whose text is most like a new one's."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from taskorder.runtime.arrays import Floats, Ints, Sparse, keep_entries, row_of_each_entry

# Common terms cost nearly all of a search and say least. These limits make it ten times quicker, and no worse.
_TERMS_PER_RECORD = 48
_RECORDS_PER_TERM = 1000
_QUERIES_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class SimilarityIndex:
    postings: Sparse
    """(features, records)"""

    @classmethod
    def of(cls, terms: Sparse) -> "SimilarityIndex":
        """Where a term is too common, earlier rows are kept before later ones that weigh the same."""
        return cls(_strongest(_essence(terms).T.tocsr(), _RECORDS_PER_TERM))

    def nearest(self, terms: Sparse, count: int) -> tuple[Ints, Floats]:
        """Rows and their cosine similarities, each (queries, count), in no order. A place left over has 0."""
        rows, similarities = np.zeros((terms.shape[0], count), int), np.zeros((terms.shape[0], count), np.float32)
        queries = _essence(terms)
        for first in range(0, len(rows), _QUERIES_AT_ONCE):
            found = (
                queries[first : first + _QUERIES_AT_ONCE] if len(rows) > _QUERIES_AT_ONCE else queries
            ) @ self.postings
            for query, (start, end) in enumerate(pairwise(found.indptr), first):
                best = start + (
                    found.data[start:end].argpartition(-count)[-count:]
                    if end - start > count
                    else np.arange(end - start)
                )
                rows[query, : len(best)], similarities[query, : len(best)] = found.indices[best], found.data[best]
        return rows, similarities


def _essence(terms: Sparse) -> Sparse:
    kept = _strongest(terms, _TERMS_PER_RECORD)
    rows = row_of_each_entry(kept)
    kept.data /= np.sqrt(np.bincount(rows, kept.data**2))[rows]
    return kept


def _strongest(matrix: Sparse, most: int) -> Sparse:
    """Keep each row's largest entries, and of equal ones the earlier."""
    keep = np.ones(matrix.nnz, bool)
    starts = matrix.indptr.tolist()
    # The bits of a positive float sort as the float does, so this is one key for both weight and place.
    keys = matrix.data.astype(np.float32).view(np.int32).astype(np.int64) * 2**31 - np.arange(matrix.nnz)
    for row in np.flatnonzero(np.diff(matrix.indptr) > most).tolist():
        own = keys[starts[row] : starts[row + 1]]
        keep[starts[row] : starts[row + 1]] = own >= np.partition(own, -most)[-most]
    return keep_entries(matrix, keep)
