"""Text as tf-idf features: words, pairs of words, and pieces of words."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
import regex
from scipy.sparse import csr_array, hstack

from taskorder.arrays import Floats, Sparse, row_of_each_entry
from taskorder.models.archive import Parts, nested, within

# In scripts that use no spaces each character counts as a word, so that pairs of words find the real ones.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:\+\+|#)?")

MAX_PHRASES = 40_000
MAX_PIECES = 30_000
_VOCABULARY_SAMPLE = 50_000


def words_of(text: str) -> list[str]:
    """Short words and digits are kept: maintenance text is made of them.

    >>> words_of("AC-4012 in C++, 水泵")
    ['ac', '4012', 'in', 'c++', '水', '泵']
    """
    return list(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def sample_of(texts: Sequence[str], most: int) -> Sequence[str]:
    return texts[:: len(texts) // most + 1]


def _phrases_of(words: list[str]) -> Iterable[str]:
    return chain(words, map(" ".join, pairwise(words)))


def _pieces_of(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + size] for size in (3, 4) for start in range(len(padded) - size + 1)]


@dataclass(frozen=True, eq=False)
class Terms:
    """A vocabulary, with each term's inverse document frequency."""

    names: list[str]
    rarity: Floats

    @classmethod
    def learn(cls, documents: Iterable[Iterable[str]], total: int, at_least: int, most: int) -> "Terms":
        counts = Counter(chain.from_iterable(dict.fromkeys(terms) for terms in documents))
        kept = {name: count for name, count in counts.most_common(most) if count >= at_least}
        rarity = 1 + np.log((1 + total) / (1 + np.array(list(kept.values()))))
        return cls(list(kept), rarity.astype(np.float32))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def count(self, documents: Iterable[Iterable[str]]) -> Sparse:
        return _count(documents, self._positions)

    def weigh(self, counts: Sparse) -> Sparse:
        """Rows of unit length, with repeats damped."""
        weights = (1 + np.log(counts.data)) * self.rarity[counts.indices]
        rows = row_of_each_entry(counts)
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        return csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)

    def to_parts(self) -> Parts:
        return {"names": self.names, "rarity": self.rarity}


@dataclass(frozen=True, eq=False)
class TextFeatures:
    phrases: Terms
    pieces: Terms

    @classmethod
    def learn(cls, texts: Sequence[str], words_only: bool = False) -> "TextFeatures":
        documents = [words_of(text) for text in sample_of(texts, _VOCABULARY_SAMPLE)]
        pieces = {word: _pieces_of(word) for word in set(chain.from_iterable(documents))}
        in_pieces = (chain.from_iterable(map(pieces.__getitem__, dict.fromkeys(words))) for words in documents)
        return cls(
            Terms.learn(map(_phrases_of, documents), len(documents), at_least=2, most=MAX_PHRASES),
            Terms.learn(() if words_only else in_pieces, len(documents), at_least=3, most=MAX_PIECES),
        )

    def __len__(self) -> int:
        return len(self.phrases.names) + len(self.pieces.names)

    def transform(self, texts: Sequence[str]) -> Sparse:
        """(texts, features)"""
        return self.of_words([words_of(text) for text in texts])

    def of_words(self, documents: Sequence[list[str]]) -> Sparse:
        # Each distinct word is cut into pieces once, and a matrix product does the rest.
        distinct = {word: position for position, word in enumerate(dict.fromkeys(chain.from_iterable(documents)))}
        pieces = _count(documents, distinct) @ self.pieces.count(map(_pieces_of, distinct))
        phrases = self.phrases.count(map(_phrases_of, documents))
        return hstack([self.phrases.weigh(phrases), self.pieces.weigh(pieces)], format="csr")

    def to_parts(self) -> Parts:
        return nested("phrases", self.phrases.to_parts()) | nested("pieces", self.pieces.to_parts())

    @classmethod
    def from_parts(cls, parts: Parts) -> "TextFeatures":
        return cls(Terms(**within("phrases", parts)), Terms(**within("pieces", parts)))


def _count(documents: Iterable[Iterable[str]], positions: dict[str, int]) -> Sparse:
    found = [[at for at in map(positions.get, terms) if at is not None] for terms in documents]
    columns = np.fromiter(chain.from_iterable(found), dtype=np.int32)
    starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
    counts = csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(found), len(positions)))
    counts.sum_duplicates()
    return counts
