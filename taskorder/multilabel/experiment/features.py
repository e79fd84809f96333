"""A dataset's inputs as features. What this learns, it learns from the training part alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler

from taskorder.errors import InputError
from taskorder.models.text.features import Terms
from taskorder.models.text.words import words_of
from taskorder.multilabel.datasets.dataset import MAX_CELLS, Dataset
from taskorder.runtime.arrays import Sparse

_MOST_WORDS = 100_000
_FIRST_LINE_WEIGHT = 0.5
_STEM_LETTERS = 4


@dataclass(frozen=True, eq=False)
class Features:
    train: Sparse
    test: Sparse
    terms: Terms | None = None
    """The vocabulary, where the inputs are text."""


def learn_features(train: Dataset, test: Dataset) -> Features:
    """Text and counts become tf-idf, and dense measurements are standardised. Sparse weights stay as they are."""
    labels = len(train.labels)
    if not issparse(train.inputs):
        texts, most = list(train.inputs), min(_MOST_WORDS, MAX_CELLS // labels)
        terms = Terms.learn(map(_terms_of, texts), len(texts), at_least=1, most=most)
        if not terms.names:
            raise InputError("The training records have no words in their text. Check which columns are text.")
        return Features(text_features(terms, texts), text_features(terms, list(test.inputs)), terms)
    known, unknown = csr_array(train.inputs, dtype=np.float32), csr_array(test.inputs, dtype=np.float32)
    records, width = known.shape
    if width * labels > MAX_CELLS:
        raise InputError(f"{width:,} features with {labels:,} labels are too many to hold. Use fewer of either.")
    if known.nnz > records * width / 2:
        scaler = StandardScaler().fit(known.toarray())
        return Features(*(csr_array(scaler.transform(part.toarray())) for part in (known, unknown)))
    if (known.data % 1 == 0).all() and known.min() >= 0:
        weigher = TfidfTransformer(norm=None).fit(known)
        return Features(*(csr_array(weigher.transform(_damped(part))) for part in (known, unknown)))
    return Features(known, unknown)


def text_features(terms: Terms, texts: Sequence[str]) -> Sparse:
    """The first line counts extra, as it is the first text field: usually a title."""
    whole = terms.weigh(terms.count(map(_terms_of, texts)))
    first_lines = terms.weigh(terms.count(_terms_of(text.partition("\n")[0]) for text in texts))
    return whole + _FIRST_LINE_WEIGHT * first_lines


def _terms_of(text: str) -> list[str]:
    """Words, and the beginnings of long ones, which tie a word's forms together in most languages.

    >>> _terms_of("Leaking pump")
    ['leaking', 'pump', 'leak']
    """
    words = words_of(text)
    return words + [word[:_STEM_LETTERS] for word in words if len(word) > _STEM_LETTERS]


def _damped(counts: Sparse) -> Sparse:
    return counts.sign().multiply(abs(counts).log1p())
