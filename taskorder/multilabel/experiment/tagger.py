"""The winning model of an experiment on text, kept so that new text can be tried on it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from taskorder.models import archive
from taskorder.models.text.features import Terms
from taskorder.multilabel.experiment.features import text_features
from taskorder.multilabel.method.linear import LabelModels
from taskorder.multilabel.method.members import Trained, averaged
from taskorder.multilabel.method.views import View
from taskorder.runtime.arrays import Floats

MOST_WEIGHTS = 2_000_000
"""Of each member, when stored. The smallest are dropped from a larger one, as it is kept in a job's result."""


@dataclass(frozen=True, eq=False)
class Tagger:
    terms: Terms
    members: Sequence[Trained]

    def probabilities(self, text: str) -> Floats | None:
        """(labels,). None if the text has no word that training saw."""
        features = text_features(self.terms, [text])
        return averaged(member.probabilities(features) for member in self.members)[0] if features.nnz else None

    def to_bytes(self) -> bytes:
        parts: archive.Parts = {"words": self.terms.names, "rarity": self.terms.idf, "members": len(self.members)}
        for n, member in enumerate(self.members):
            parts |= {f"{n}.columns": member.view.columns, f"{n}.power": member.view.power}
            for name, linear in (("linear", member.linear), ("correction", member.correction)):
                if linear:
                    parts |= {f"{n}.{name}.weights": _largest(linear.weights), f"{n}.{name}.bias": linear.bias}
        return zlib.compress(archive.pack(parts), level=1)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Tagger":
        with archive.unpacked(zlib.decompress(content), "The experiment's model") as parts:

            def linear(name: str) -> LabelModels:
                return LabelModels(parts[f"{name}.weights"].astype(np.float32), parts[f"{name}.bias"])

            def member(n: int) -> Trained:
                correction = linear(f"{n}.correction") if f"{n}.correction.bias" in parts else None
                return Trained(View(parts[f"{n}.columns"], parts[f"{n}.power"]), linear(f"{n}.linear"), correction)

            return cls(Terms(parts["words"], parts["rarity"]), [member(n) for n in range(parts["members"])])


def _largest(weights: Floats) -> Floats:
    if weights.size > MOST_WEIGHTS:
        sizes = np.abs(weights)
        weights = np.where(sizes >= np.partition(sizes, -MOST_WEIGHTS, axis=None)[-MOST_WEIGHTS], weights, 0)
    return weights.astype(np.float16)
