"""The default model: a network, and where they help, the votes of similar past records."""

from collections.abc import Sequence
from dataclasses import dataclass

from taskorder.forms.records import Opening
from taskorder.models.archive import Parts, nested, within
from taskorder.models.inputs import Reader
from taskorder.models.layout import Layout
from taskorder.models.model import Predictions, Reading
from taskorder.models.network import Network
from taskorder.models.precedents import Precedents
from taskorder.runtime.arrays import Bools, Sparse


@dataclass(frozen=True, eq=False)
class DefaultModel:
    reader: Reader
    network: Network
    precedents: Precedents | None
    cutoffs: None = None

    @property
    def layout(self) -> Layout:
        return self.network.layout

    @property
    def seen(self) -> Bools:
        return self.network.seen

    def read(self, openings: Sequence[Opening]) -> Reading:
        inputs, network = self.reader.read(openings), self.network
        scores_given, voters = network.scores(inputs), self.precedents.voters(inputs.terms) if self.precedents else None

        def given(evidence: Sparse) -> Predictions:
            scores = scores_given(evidence)
            if voters is None:
                return lambda field: network.probabilities(scores(field), field)
            weights = voters.weights(voters.traits(evidence), voters.precedents.coefficients)
            return lambda field: voters.vote(weights, network.probabilities(scores(field), field), field)

        return given

    def to_parts(self) -> Parts:
        precedents = nested("precedents", self.precedents.to_parts()) if self.precedents else {}
        return {"kind": "default"} | self.reader.to_parts() | self.network.to_parts() | precedents

    @classmethod
    def from_parts(cls, parts: Parts) -> "DefaultModel":
        network, precedents = Network.from_parts(parts), within("precedents", parts)
        return cls(
            Reader.from_parts(parts), network, Precedents.from_parts(network.layout, precedents) if precedents else None
        )
