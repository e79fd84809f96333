"""The default model: a network and, where they help, the votes of similar past records and a sentence encoder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from taskorder.forms.records import Opening
from taskorder.models.archive import Parts, nested, within
from taskorder.models.condensing import Condensing
from taskorder.models.inputs import Inputs, Reader
from taskorder.models.layout import Layout
from taskorder.models.meaning import Meaning
from taskorder.models.neural.network import Network
from taskorder.models.novelty import Novelty
from taskorder.models.precedents import Precedents
from taskorder.models.stages import Predictions, Reading
from taskorder.runtime.arrays import Bools, Floats, Sparse

_OPTIONAL_PARTS = ("precedents", "novelty", "meaning", "condensing")


@dataclass(frozen=True, eq=False)
class DefaultModel:
    reader: Reader
    network: Network
    precedents: Precedents | None = None
    novelty: Novelty | None = None
    meaning: Meaning | None = None
    condensing: Condensing | None = None
    """For a form with code lists. The networks and the precedents then have only its columns."""
    cutoffs: None = None

    @property
    def layout(self) -> Layout:
        return self.condensing.layout if self.condensing else self.network.layout

    @property
    def seen(self) -> Bools:
        if self.condensing is None:
            return self.network.seen
        return np.isin(np.arange(self.layout.width), self.condensing.columns[self.network.seen])

    def read(self, openings: Sequence[Opening]) -> Reading:
        inputs = self.reader.read(openings)
        readings = [(1.0, self.by_spelling(inputs))]
        meaning = self.meaning
        if meaning and meaning.weight and not meaning.reader.problem():
            vectors = meaning.reader.vectors(openings)
            by_meaning = meaning.network.read(meaning.reader.inputs(vectors, self.reader.further(inputs)))
            readings = [(1 - meaning.weight, readings[0][1]), (meaning.weight, by_meaning)]

        def given(evidence: Sparse) -> Predictions:
            evidence = self.condensing.narrowed(evidence) if self.condensing else evidence
            parts = [(weight, reading(evidence)) for weight, reading in readings]
            return lambda field: self._mixed([weight * predictions(field) for weight, predictions in parts], field)

        return given

    def by_spelling(self, inputs: Inputs) -> Reading:
        reading = self.network.read(inputs)
        if self.precedents is None:
            return reading
        voters = self.precedents.voters(inputs.terms)

        def given(evidence: Sparse) -> Predictions:
            predictions = reading(evidence)
            weights = voters.weights(voters.traits(evidence), voters.precedents.coefficients)
            return lambda field: voters.vote(weights, predictions(field), field)

        return given

    def _mixed(self, shares: list[Floats], field: int) -> Floats:
        probabilities = sum(shares[1:], shares[0])
        if self.novelty and self.layout.single[field]:
            probabilities = self.novelty.leaving_room(probabilities, field)
        return self.condensing.widened(probabilities, field) if self.condensing else probabilities

    def to_parts(self) -> Parts:
        parts = {"kind": "default"} | self.reader.to_parts() | self.network.to_parts()
        for name in _OPTIONAL_PARTS:
            part = getattr(self, name)
            parts |= nested(name, part.to_parts()) if part else {}
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> "DefaultModel":
        network = Network.from_parts(parts)
        precedents, novelty, meaning, condensing = (within(name, parts) for name in _OPTIONAL_PARTS)
        return cls(
            Reader.from_parts(parts),
            network,
            Precedents.from_parts(network.layout, precedents) if precedents else None,
            Novelty(**novelty) if novelty else None,
            Meaning.from_parts(meaning) if meaning else None,
            Condensing.from_parts(condensing) if condensing else None,
        )
