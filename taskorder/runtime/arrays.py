"""Short names for array types. Docstrings give the shapes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Sparse: TypeAlias = csr_array


def row_of_each_entry(matrix: Sparse) -> Ints:
    """The row of each stored entry, beside `matrix.indices`, which has its column."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def keep_entries(matrix: Sparse, keep: Bools) -> Sparse:
    """A copy with only the stored entries that `keep` marks."""
    kept_before = np.concatenate([[0], np.cumsum(keep)]).astype(matrix.indptr.dtype)
    return csr_array((matrix.data[keep], matrix.indices[keep], kept_before[matrix.indptr]), shape=matrix.shape)
