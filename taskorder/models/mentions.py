"""Finding a value's own name in the text, which is most of what can be known about a rare value."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csr_array, diags_array

from taskorder.arrays import Sparse, keep_entries
from taskorder.form import Form
from taskorder.models.archive import Parts, nested, sparse_from, sparse_parts, within
from taskorder.models.text import Terms, sample_of, words_of

_STEM_LENGTH = 4
_LEAST_SHARE = 0.15


def _stems_of(words: list[str]) -> list[str]:
    """Codes stay whole: 4012 is no form of 40125."""
    return list(dict.fromkeys(word[:_STEM_LENGTH] if word.isalpha() else word for word in dict.fromkeys(words)))


@dataclass(frozen=True, eq=False)
class Mentions:
    stems: Terms
    shares: Sparse
    """(stems, columns) How much of each value's name a stem is. Those that are rare in the text count most."""

    @classmethod
    def learn(cls, form: Form, texts: Sequence[str]) -> "Mentions":
        names = [_stems_of(words_of(label)) for field in form.choice_fields for label in (*field.values, "")]
        sample = sample_of(texts, 5_000)
        uses, known = (
            Counter(chain.from_iterable(map(_stems_of, map(words_of, sample)))),
            list(dict.fromkeys(chain(*names))),
        )
        stems = Terms(known, np.log([(len(sample) + 4) / (uses[stem] + 3) for stem in known], dtype=np.float32))
        weights = stems.count(names) @ diags_array(stems.rarity**2)
        shares = csr_array(diags_array(1 / weights.sum(axis=1).clip(1e-9)) @ weights)
        return cls(stems, keep_entries(shares, shares.data > _LEAST_SHARE).T.tocsr())

    def of_words(self, documents: Sequence[list[str]]) -> Sparse:
        """(documents, columns) From 0 to 1, where 1 is the whole name."""
        return (self.stems.count(map(_stems_of, documents)) @ self.shares).power(2)

    def to_parts(self) -> Parts:
        return nested("stems", self.stems.to_parts()) | nested("shares", sparse_parts(self.shares))

    @classmethod
    def from_parts(cls, parts: Parts) -> "Mentions":
        return cls(Terms(**within("stems", parts)), sparse_from(within("shares", parts)))
