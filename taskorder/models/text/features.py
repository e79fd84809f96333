"""Text as tf-idf features: words, pairs of words, and character n-grams."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat

import numpy as np
from scipy.sparse import csr_array, hstack

from taskorder.models.archive import Parts, nested, within
from taskorder.models.text.character_ngrams import NgramCounter, ngrams_of
from taskorder.models.text.words import Words, counted
from taskorder.runtime.arrays import Floats, Ints, Sparse

MAX_PHRASES = 40_000
MAX_NGRAMS = 30_000
_VOCABULARY_SAMPLE = 50_000


def sample_of(texts: Sequence[str]) -> Words:
    """Enough of the texts to learn a vocabulary from."""
    return Words.of(texts[:: len(texts) // _VOCABULARY_SAMPLE + 1])


def texts_with(counts: Sparse) -> Ints:
    """How many rows have each column."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


@dataclass(frozen=True, eq=False)
class Terms:
    """A vocabulary, with each term's inverse document frequency, which training may have weighted."""

    names: list[str]
    idf: Floats

    @classmethod
    def learn(cls, documents: Iterable[Iterable[str]], total: int, at_least: int, most: int) -> "Terms":
        uses = Counter(chain.from_iterable(dict.fromkeys(terms) for terms in documents))
        return cls.commonest(list(uses), np.array(list(uses.values())), total, at_least, most)

    @classmethod
    def commonest(cls, names: Sequence[str], uses: Ints, total: int, at_least: int, most: int) -> "Terms":
        """`uses` says how many of the `total` texts have each name. Of equally common ones, the earlier stays."""
        kept = np.argsort(-uses, kind="stable")[: min(most, np.count_nonzero(uses >= at_least))]
        return cls([names[at] for at in kept], 1 + np.log((1 + total) / (1 + uses[kept]), dtype=np.float32))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def positions(self, names: Iterable[str]) -> Ints:
        """-1 for a name that is not a term."""
        return np.fromiter(map(self._positions.get, names, repeat(-1)), np.int32)

    def count(self, documents: Iterable[Iterable[str]]) -> Sparse:
        found = [list(map(self._positions.get, terms, repeat(-1))) for terms in documents]
        starts = np.cumsum([0, *map(len, found)])
        return counted(np.fromiter(chain.from_iterable(found), np.int32), starts, len(self.names))

    def weigh(self, counts: Sparse) -> Sparse:
        """Rows of unit length, with repeats damped."""
        weights = (1 + np.log(counts.data)) * self.idf[counts.indices]
        sizes = np.diff(counts.indptr)
        weights /= np.repeat(np.sqrt(np.add.reduceat(weights**2, counts.indptr[:-1][sizes > 0])), sizes[sizes > 0])
        return csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)

    def to_parts(self) -> Parts:
        return {"names": self.names, "rarity": self.idf}

    @classmethod
    def from_parts(cls, parts: Parts) -> "Terms":
        return cls(parts["names"], parts["rarity"])


@dataclass(frozen=True, eq=False)
class TextFeatures:
    phrases: Terms
    """Words, and pairs of those words."""
    ngrams: Terms

    @classmethod
    def learn(cls, texts: Sequence[str], words_only: bool = False) -> "TextFeatures":
        return cls.learn_from(sample_of(texts), words_only)

    @classmethod
    def learn_from(cls, words: Words, words_only: bool = False) -> "TextFeatures":
        pairs, total = words.pairs(), words.counts.shape[0]
        phrase_uses = np.append(texts_with(words.counts), texts_with(pairs.counts))
        ngrams = [] if words_only else list(dict.fromkeys(chain.from_iterable(map(ngrams_of, words.distinct))))
        ngram_uses = texts_with(words.counts @ NgramCounter(ngrams).count(words.distinct))
        return cls(
            Terms.commonest(words.distinct + pairs.distinct, phrase_uses, total, at_least=2, most=MAX_PHRASES),
            Terms.commonest(ngrams, ngram_uses, total, at_least=3, most=MAX_NGRAMS),
        )

    def weighted(self, factors: Floats) -> "TextFeatures":
        """Return the same features, with each term's weight multiplied by its factor."""
        of_phrases, of_ngrams = np.split(factors, [len(self.phrases.names)])
        return TextFeatures(
            replace(self.phrases, idf=self.phrases.idf * of_phrases),
            replace(self.ngrams, idf=self.ngrams.idf * of_ngrams),
        )

    def __len__(self) -> int:
        return len(self.phrases.names) + len(self.ngrams.names)

    def transform(self, texts: Sequence[str]) -> Sparse:
        """(texts, features)"""
        return self.of_words(Words.of(texts))

    def of_words(self, words: Words) -> Sparse:
        # Each distinct word is cut into n-grams once, and a matrix product does the rest.
        ngrams = words.counts @ self._ngram_counter.count(words.distinct)
        return hstack([self.phrases.weigh(self._phrase_counts(words)), self.ngrams.weigh(ngrams)], format="csr")

    def _phrase_counts(self, words: Words) -> Sparse:
        columns = np.full((len(words.numbers), 2), -1, np.int32)  # of each word, and of the pair that it begins
        columns[:, 0] = singles = self.phrases.positions(words.distinct)[words.numbers]
        places = words.has_next[(singles[words.has_next] >= 0) & (singles[words.has_next + 1] >= 0)]
        if len(places):
            columns[places, 1] = self._pair_table[singles[places], singles[places + 1]] - 1
        return counted(columns.ravel(), 2 * words.starts, len(self.phrases.names))

    @cached_property
    def _ngram_counter(self) -> NgramCounter:
        return NgramCounter(self.ngrams.names)

    @cached_property
    def _pair_table(self) -> Sparse:
        """(first word, second word): their pair's position among the phrases, plus one."""
        names = self.phrases.names
        pairs = [position for position, name in enumerate(names) if " " in name]
        halves = self.phrases.positions(" ".join(names[position] for position in pairs).split()).reshape(-1, 2)
        return csr_array((np.array(pairs, np.int32) + 1, halves.T), shape=(len(names), len(names)))

    def to_parts(self) -> Parts:
        return nested("phrases", self.phrases.to_parts()) | nested("pieces", self.ngrams.to_parts())

    @classmethod
    def from_parts(cls, parts: Parts) -> "TextFeatures":
        return cls(Terms.from_parts(within("phrases", parts)), Terms.from_parts(within("pieces", parts)))
