"""Cutting texts into words. Each distinct word gets a number, so that the rest is work on arrays."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
import regex
from scipy.sparse import csr_array

from taskorder.runtime.arrays import Ints, Sparse

# In scripts that use no spaces each character counts as a word, so that pairs of words find the real ones.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:\+\+|#)?")
_SHARP = re.compile(r"#(?<=\w#)")
_SPACED = "".join(letter.lower() if letter.isalnum() else " " for letter in map(chr, range(128)))


def words_of(text: str) -> list[str]:
    """Short words and digits are kept: maintenance text is made of them.

    >>> words_of("AC-4012 in C++, 水泵")
    ['ac', '4012', 'in', 'c++', '水', '泵']
    """
    if text.isascii() and "++" not in text and not _SHARP.search(text):
        return text.translate(_SPACED).split()  # the same words, ten times as fast
    return list(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


@dataclass(frozen=True, eq=False)
class Words:
    distinct: list[str]
    numbers: Ints
    """The words of all the texts in one row, as positions in `distinct`."""
    starts: Ints
    """Where each text's words begin, then where the last one's end."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Words":
        positions: defaultdict[str, int] = defaultdict(count().__next__)
        numbers, starts = list[int](), [0]
        for text in texts:
            numbers += map(positions.__getitem__, words_of(text))
            starts.append(len(numbers))
        return cls(list(positions), np.fromiter(numbers, np.int32, len(numbers)), np.array(starts))

    @cached_property
    def counts(self) -> Sparse:
        """(texts, distinct words)"""
        return counted(self.numbers, self.starts, len(self.distinct))

    @cached_property
    def has_next(self) -> Ints:
        """The places in `numbers` of the words that are not the last of their text."""
        return np.delete(np.arange(len(self.numbers)), self.starts[1:][np.diff(self.starts) > 0] - 1)

    def pairs(self) -> "Words":
        """Each two neighbours as one word, with a space between them."""
        size, places = max(len(self.distinct), 1), self.has_next
        codes, numbers = np.unique(
            self.numbers[places] * np.int64(size) + self.numbers[places + 1], return_inverse=True
        )
        names = [f"{self.distinct[code // size]} {self.distinct[code % size]}" for code in codes.tolist()]
        return Words(names, numbers, places.searchsorted(self.starts))


def counted(columns: Ints, starts: Ints, width: int) -> Sparse:
    """How often each row lists each column. `starts` cuts `columns` into rows, and a column of -1 is passed over."""
    kept = np.flatnonzero(columns >= 0)
    structure = columns[kept].astype(np.int32), kept.searchsorted(starts).astype(np.int32)
    listed = csr_array((np.ones(len(kept), np.float32), *structure), shape=(len(starts) - 1, width))
    if len(kept) > width:
        listed = listed.tocsc()  # which sorts in linear time
    listed.sum_duplicates()
    return listed.tocsr()
