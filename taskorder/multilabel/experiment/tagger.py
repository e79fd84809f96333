"""The winning model of an experiment on text, kept so that new text can be tried on it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from taskorder.models import archive
from taskorder.models.text.features import Terms
from taskorder.multilabel.experiment.features import text_features
from taskorder.multilabel.method.decisions import decide, decide_jointly
from taskorder.multilabel.method.linear import LabelModels
from taskorder.multilabel.method.members import Trained, averaged
from taskorder.multilabel.method.recipe import Decision
from taskorder.multilabel.method.sizes import Sizes
from taskorder.multilabel.method.views import View
from taskorder.runtime.arrays import Floats

MOST_WEIGHTS = 2_000_000
"""Of each member, when stored. The smallest are dropped from a larger one, as it is kept in a job's result."""


class Tagged(NamedTuple):
    probabilities: Floats
    """(labels,)"""
    picked: list[int]


@dataclass(frozen=True, eq=False)
class Tagger:
    terms: Terms
    members: Sequence[Trained]
    sizes: Sizes | None
    """Where the winner decides jointly."""

    def tag(self, text: str, decision: Decision) -> Tagged | None:
        """Return what the winner makes of a text, or None if the text has no word that training saw."""
        features = text_features(self.terms, [text])
        if not features.nnz:
            return None
        chances = averaged(member.probabilities(features) for member in self.members)
        chosen = decide_jointly(decision, chances, self.sizes, features) if self.sizes else decide(decision, chances)
        return Tagged(chances[0], np.flatnonzero(chosen).tolist())

    def to_bytes(self) -> bytes:
        parts: archive.Parts = {"words": self.terms.names, "rarity": self.terms.idf, "members": len(self.members)}
        views: dict[str, View] = {}
        linears: dict[str, LabelModels | None] = {}
        for n, member in enumerate(self.members):
            views[str(n)] = member.view
            linears |= {f"{n}.linear": member.linear, f"{n}.correction": member.correction}
        if sizes := self.sizes:
            views["sizes"] = sizes.view
            linears |= {"sizes.by_record": sizes.by_record, "sizes.empty": sizes.empty}
            parts["sizes.by_label"] = sizes.by_label
        for name, view in views.items():
            parts |= {f"{name}.columns": view.columns, f"{name}.power": view.power}
        for name, linear in linears.items():
            if linear:
                parts |= {f"{name}.weights": _largest(linear.weights), f"{name}.bias": linear.bias}
        return zlib.compress(archive.pack(parts), level=1)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Tagger":
        with archive.unpacked(zlib.decompress(content), "The experiment's model") as parts:

            def view(name: str) -> View:
                return View(parts[f"{name}.columns"], parts[f"{name}.power"])

            def linear(name: str) -> LabelModels:
                return LabelModels(parts[f"{name}.weights"].astype(np.float32), parts[f"{name}.bias"])

            def member(n: int) -> Trained:
                correction = linear(f"{n}.correction") if f"{n}.correction.bias" in parts else None
                return Trained(view(str(n)), linear(f"{n}.linear"), correction)

            sizes = None
            if "sizes.by_label" in parts:
                sizes = Sizes(view("sizes"), linear("sizes.by_record"), parts["sizes.by_label"], linear("sizes.empty"))
            return cls(Terms(parts["words"], parts["rarity"]), [member(n) for n in range(parts["members"])], sizes)


def _largest(weights: Floats) -> Floats:
    if weights.size > MOST_WEIGHTS:
        sizes = np.abs(weights)
        weights = np.where(sizes >= np.partition(sizes, -MOST_WEIGHTS, axis=None)[-MOST_WEIGHTS], weights, 0)
    return weights.astype(np.float16)
