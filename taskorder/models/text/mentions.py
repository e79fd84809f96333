"""Finding a value's own name in the text, which is most of what can be known about a rare value."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csr_array, diags_array

from taskorder.forms.choices import Choices
from taskorder.forms.form import Form
from taskorder.models.archive import Parts, nested, sparse_from, sparse_parts, within
from taskorder.models.text.features import Terms, texts_with
from taskorder.models.text.words import Words, counted
from taskorder.runtime.arrays import Sparse, keep_entries

_STEM_LENGTH = 4
_LEAST_SHARE = 0.15


def _stem_of(word: str) -> str:
    """Codes stay whole: 4012 is no form of 40125."""
    return word[:_STEM_LENGTH] if word.isalpha() else word


def _names_of_columns(choices: Choices) -> list[str]:
    """The last column, for "none", has no name, and neither has a lapsed value."""
    return [choices.label_of(at) if at in choices.names else "" for at in range(len(choices.values) + 1)]


def _stems_in(words: Words, stems: Terms) -> Sparse:
    """(texts, stems) of ones."""
    columns = stems.positions(map(_stem_of, words.distinct))[words.counts.indices]
    return counted(columns, words.counts.indptr, len(stems.names)).sign()


@dataclass(frozen=True, eq=False)
class Mentions:
    stems: Terms
    shares: Sparse
    """(stems, columns) How much of each value's name a stem is. Those that are rare in the text count most."""

    @classmethod
    def learn(cls, form: Form, sample: Words | None = None) -> "Mentions":
        """Without a sample of texts, a word is rare if few of the names have it."""
        names = Words.of(chain.from_iterable(_names_of_columns(field.choices) for field in form.choice_fields))
        known = list(dict.fromkeys(map(_stem_of, names.distinct)))
        used = _stems_in(sample or names, Terms(known, np.zeros(0)))
        stems = Terms(known, np.log((used.shape[0] + 4) / (texts_with(used) + 3), dtype=np.float32))
        weights = _stems_in(names, stems) @ diags_array(stems.idf**2)
        shares = csr_array(diags_array(1 / weights.sum(axis=1).clip(1e-9)) @ weights)
        return cls(stems, keep_entries(shares, shares.data > _LEAST_SHARE).T.tocsr())

    def of_words(self, words: Words) -> Sparse:
        """(texts, columns) From 0 to 1, where 1 is the whole name."""
        return (_stems_in(words, self.stems) @ self.shares).power(2)

    def to_parts(self) -> Parts:
        return nested("stems", self.stems.to_parts()) | nested("shares", sparse_parts(self.shares))

    @classmethod
    def from_parts(cls, parts: Parts) -> "Mentions":
        return cls(Terms.from_parts(within("stems", parts)), sparse_from(within("shares", parts)))
