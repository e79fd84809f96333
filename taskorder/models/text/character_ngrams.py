"""Character n-grams of three and four letters. They match a word that is misspelt, or has another ending."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from taskorder.models.text.words import counted
from taskorder.runtime.arrays import Sparse

# Letters times these add up to a 64-bit number that, short of a freak, no other n-gram has.
_FACTORS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x27D4EB2F165667C5], np.uint64)


def ngrams_of(word: str) -> list[str]:
    """
    >>> ngrams_of("oil")
    [' oi', 'oil', 'il ', ' oil', 'oil ']
    """
    padded = f" {word} "
    return [padded[start : start + size] for size in (3, 4) for start in range(len(padded) - size + 1)]


class NgramCounter:
    """Counts known n-grams in many words at once. It compares numbers, as making a string of each n-gram is slow."""

    def __init__(self, ngrams: Sequence[str]) -> None:
        codes = np.array(ngrams, "U4").view(np.uint32).reshape(-1, 4) @ _FACTORS
        self._by_code = np.argsort(codes)
        self._codes = codes[self._by_code]

    def count(self, words: Sequence[str]) -> Sparse:
        """(words, ngrams)"""
        starts = np.cumsum([0, *(len(word) + 3 for word in words)])
        if not len(self._codes):
            return counted(np.zeros(0, int), 0 * starts, 0)
        letters = np.frombuffer(f" {' | '.join(words)} ||||".encode("utf-32-le"), np.uint32)  # no n-gram has a bar
        windows = sliding_window_view(letters, 4)[: starts[-1]]
        codes = np.column_stack([windows[:, :3] @ _FACTORS[:3], windows @ _FACTORS]).ravel()
        places = self._codes.searchsorted(codes).clip(max=len(self._codes) - 1)
        return counted(np.where(self._codes[places] == codes, self._by_code[places], -1), 2 * starts, len(self._codes))
