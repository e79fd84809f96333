"""Weighing a text's terms by how much they tell about the answers. Rarity alone also favours names and typing slips."""

import numpy as np

from taskorder.runtime.arrays import Floats, Sparse

_CHANCE = 3
"""A term and a value must meet so much oftener than expected, as a log likelihood ratio, before it counts."""
_PRIOR_TEXTS = 10
_LEAST = 0.05


def relevance_of(terms: Sparse, answers: Sparse) -> Floats:
    """(terms,) A factor on each term's weight. Both matrices have a row for each record."""
    uses = np.bincount(terms.indices, minlength=terms.shape[1])
    together = (answers.T.tocsr() @ terms.sign()).tocoo()
    expected = uses[together.col] * (answers.sum(axis=0) / max(answers.shape[0], 1))[together.row]
    oftener = together.data > expected + 1
    counts, expected = together.data[oftener], expected[oftener]
    surprise = counts * np.log(counts / expected) - (counts - expected)
    told = np.bincount(together.col[oftener], (surprise - _CHANCE).clip(0), len(uses)) / (uses + _PRIOR_TEXTS)
    return np.asarray(np.sqrt(told + 0.1 * told.sum() / max(len(told), 1) + _LEAST), np.float32)
