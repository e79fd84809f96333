"""The default model: a linear path beside one hidden layer, over the text and the answers known so far.

Text and answers each add to one row of sums. Its first part feeds the hidden layer; the rest goes
straight to the scores of the `direct` columns. network_training.py fits it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from taskorder.arrays import Bools, Floats, Ints, Sparse
from taskorder.models.archive import Parts
from taskorder.models.layout import Layout
from taskorder.models.text import Terms, TextFeatures

_SCORE_LIMIT = 30.0  # keeps exp() finite, and a seen value's probability above zero
_ARRAYS = ("seen", "direct", "answer_weights", "hidden_bias", "output_weights", "output_bias", "sharpness")


def activate(scores: Floats, single: bool) -> Floats:
    """One field's scores as probabilities. They add up to one if the field takes a single value."""
    if not single:
        odds_against: Floats = np.exp(-scores.clip(-_SCORE_LIMIT, _SCORE_LIMIT))
        return 1 / (1 + odds_against)
    odds: Floats = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -_SCORE_LIMIT))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


@dataclass(frozen=True, eq=False)
class CompactWeights:
    """A large matrix at one byte a weight, with a scale for each row."""

    levels: NDArray[np.int8]
    scales: Floats

    @classmethod
    def of(cls, weights: Floats) -> "CompactWeights":
        scales = np.maximum(weights.max(axis=1), -weights.min(axis=1)).clip(1e-12) / 127
        levels = weights / scales[:, None]
        return cls(np.rint(levels, out=levels).astype(np.int8), scales)

    def applied_to(self, inputs: Sparse) -> Floats:
        """`inputs @ weights`, unpacking only the rows that the inputs use."""
        used, columns = np.unique(inputs.indices, return_inverse=True)
        scaled = inputs.data * self.scales[inputs.indices]
        narrow = csr_array((scaled, columns, inputs.indptr), shape=(inputs.shape[0], len(used)))
        return np.asarray(narrow @ self.levels[used].astype(np.float32))


@dataclass(frozen=True, eq=False)
class Network:
    layout: Layout
    features: TextFeatures
    seen: Bools
    """(columns,) Whether any training record had the value."""
    direct: Ints
    """The columns with a linear path, ascending. It costs features × columns, so only the commonest get one."""
    text_weights: CompactWeights
    """(features, hidden + direct)"""
    answer_weights: Floats
    """(columns, hidden + direct)"""
    hidden_bias: Floats
    output_weights: Floats
    """(columns, hidden)"""
    output_bias: Floats
    sharpness: Floats
    """(fields,) A factor on each field's scores that makes its probabilities honest on held-out records."""

    def read(self, texts: Sequence[str]) -> Floats:
        sums = self.text_weights.applied_to(self.features.transform(texts))
        sums[:, : len(self.hidden_bias)] += self.hidden_bias
        return sums

    @cached_property
    def _direct_edges(self) -> Ints:
        return np.searchsorted(self.direct, self.layout.edges)

    def scores(self, reading: Floats, evidence: Sparse, field: int) -> Floats:
        """(records, values + 1), before sharpening and activation."""
        hidden, block = len(self.hidden_bias), self.layout.block(field)
        first, last = self._direct_edges[field : field + 2]
        sums = reading + evidence @ self.answer_weights
        scores: Floats = np.maximum(sums[:, :hidden], 0) @ self.output_weights[block].T + self.output_bias[block]
        scores[:, self.direct[first:last] - block.start] += sums[:, hidden + first : hidden + last]
        return scores

    def predict(self, reading: Floats, evidence: Sparse, field: int) -> Floats:
        scores = self.scores(reading, evidence, field) * self.sharpness[field]
        return activate(scores, self.layout.single[field]) * self.seen[self.layout.block(field)]

    def to_parts(self) -> Parts:
        return {name: getattr(self, name) for name in _ARRAYS} | {
            "field_ids": self.layout.field_ids,
            "sizes": self.layout.sizes,
            "single": self.layout.single,
            "phrases": self.features.phrases.names,
            "phrase_rarity": self.features.phrases.rarity,
            "pieces": self.features.pieces.names,
            "piece_rarity": self.features.pieces.rarity,
            "text_levels": self.text_weights.levels,
            "text_scales": self.text_weights.scales,
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> "Network":
        return cls(
            layout=Layout(parts["field_ids"], parts["sizes"], parts["single"]),
            features=TextFeatures(
                Terms(parts["phrases"], parts["phrase_rarity"]), Terms(parts["pieces"], parts["piece_rarity"])
            ),
            text_weights=CompactWeights(parts["text_levels"], parts["text_scales"]),
            **{name: parts[name] for name in _ARRAYS},
        )
