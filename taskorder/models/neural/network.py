"""A linear path beside one hidden layer, over a record's opening and the answers known so far.

Both add to one row of sums. Its first part feeds the hidden layer; the rest goes straight to the scores of
the `direct` columns. ensemble.py fits it.
"""

from dataclasses import dataclass

import numpy as np

from taskorder.models.archive import Parts, nested, within
from taskorder.models.inputs import Inputs
from taskorder.models.layout import Layout
from taskorder.models.stages import Predictions, Reading
from taskorder.models.weights import CompactWeights, activate
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse, row_of_each_entry

_ARRAYS = ("seen", "direct", "answer_weights", "hidden_bias", "output_weights", "output_bias", "trust")
_TEMPERATURE_KEY = "sharpness"  # as model files have it


@dataclass(frozen=True, eq=False)
class Network:
    layout: Layout
    seen: Bools
    direct: Ints
    """The columns with a linear path, ascending. It costs features × columns, so only the commonest get one."""
    term_weights: CompactWeights
    """(features, hidden + direct)"""
    answer_weights: Floats
    """(columns, hidden + direct)"""
    hidden_bias: Floats
    output_weights: Floats
    """(columns, hidden)"""
    output_bias: Floats
    trust: Floats
    """(fields,) What it adds to a value's score that the text has its name."""
    inverse_temperatures: Floats
    """(fields,) A factor on each field's scores that makes its probabilities honest on held-out records."""

    def scores(self, inputs: Inputs) -> Reading:
        """Like `read`, but before temperature scaling and activation."""
        hidden, layout = len(self.hidden_bias), self.layout
        from_opening = self.term_weights.applied_to(inputs.terms)
        from_opening[:, :hidden] += self.hidden_bias
        direct_edges, mentions = np.searchsorted(self.direct, layout.edges), inputs.mentions
        mentioning, mentioned_field = row_of_each_entry(mentions), layout.owner[mentions.indices]

        def given(evidence: Sparse) -> Predictions:
            sums = from_opening + evidence @ self.answer_weights
            units, straight = np.maximum(sums[:, :hidden], 0), sums[:, hidden:]

            def of(field: int) -> Floats:
                block = layout.block(field)
                direct = slice(*direct_edges[field : field + 2])
                named = mentioned_field == field
                scores: Floats = units @ self.output_weights[block].T + self.output_bias[block]
                scores[:, self.direct[direct] - block.start] += straight[:, direct]
                scores[mentioning[named], mentions.indices[named] - block.start] += (
                    self.trust[field] * mentions.data[named]
                )
                return scores

            return of

        return given

    def read(self, inputs: Inputs) -> Reading:
        scores_given = self.scores(inputs)

        def given(evidence: Sparse) -> Predictions:
            scores = scores_given(evidence)
            return lambda field: self.probabilities(scores(field), field)

        return given

    def probabilities(self, scores: Floats, field: int) -> Floats:
        scaled = scores * self.inverse_temperatures[field]
        return activate(scaled, self.layout.single[field]) * self.seen[self.layout.block(field)]

    def to_parts(self) -> Parts:
        arrays = {name: getattr(self, name) for name in _ARRAYS} | {_TEMPERATURE_KEY: self.inverse_temperatures}
        return arrays | self.layout.to_parts() | nested("terms", self.term_weights.to_parts())

    @classmethod
    def from_parts(cls, parts: Parts) -> "Network":
        arrays = {name: parts[name] for name in _ARRAYS} | {"inverse_temperatures": parts[_TEMPERATURE_KEY]}
        return cls(Layout.from_parts(parts), term_weights=CompactWeights(**within("terms", parts)), **arrays)
