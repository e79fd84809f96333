"""A model with one linear score for each value. The paper's SVM and the two baselines are of this kind."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from taskorder.forms.records import Opening, Records
from taskorder.models.archive import Parts, nested, within
from taskorder.models.layout import Layout
from taskorder.models.stages import Predictions, Reading
from taskorder.models.text.features import TextFeatures
from taskorder.models.weights import CompactWeights, activate
from taskorder.runtime.arrays import Bools, Floats, Sparse
from taskorder.runtime.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class LinearModel:
    layout: Layout
    features: TextFeatures
    seen: Bools
    text_weights: CompactWeights
    """(features, columns), in log odds."""
    answer_weights: CompactWeights | None
    """(columns, columns)"""
    bias: Floats
    cutoffs: Floats | None = None
    novelty: None = None
    meaning: None = None
    condensing: None = None

    def read(self, openings: Sequence[Opening]) -> Reading:
        from_text = self.text_weights.applied_to(self.features.transform([each.text for each in openings])) + self.bias

        def given(evidence: Sparse) -> Predictions:
            scores = from_text + self.answer_weights.applied_to(evidence) if self.answer_weights else from_text
            return lambda field: activate(scores[:, (block := self.layout.block(field))], False) * self.seen[block]

        return given

    def to_parts(self) -> Parts:
        answers = nested("answers", self.answer_weights.to_parts()) if self.answer_weights else {}
        own = {"kind": "linear", "seen": self.seen, "bias": self.bias, "cutoffs": self.cutoffs}
        return (
            own
            | self.layout.to_parts()
            | self.features.to_parts()
            | nested("text", self.text_weights.to_parts())
            | answers
        )

    @classmethod
    def from_parts(cls, parts: Parts) -> "LinearModel":
        answers = within("answers", parts)
        return cls(
            layout=Layout.from_parts(parts),
            features=TextFeatures.from_parts(parts),
            seen=parts["seen"],
            text_weights=CompactWeights(**within("text", parts)),
            answer_weights=CompactWeights(**answers) if answers else None,
            bias=parts["bias"],
            cutoffs=parts["cutoffs"],
        )


def fit_most_frequent(records: Records, seed: int = 0, progress: Progress = silent) -> LinearModel:
    """Each value's share of the records that answer its field."""
    layout = Layout.of(records.form)
    answers = layout.encode(records)
    counts = answers.sum(axis=0)
    others = layout.answered(answers).sum(axis=0)[layout.owner] - counts
    imagined = 1 / (layout.sizes[layout.owner] + 1).clip(2)  # one more record, so that a single one proves nothing
    bias = np.log((counts + imagined) / (others + 1 - imagined)).astype(np.float32)
    no_weights = CompactWeights.of(np.zeros((0, layout.width), np.float32))
    return LinearModel(layout, TextFeatures.learn([]), counts > 0, no_weights, None, bias)
