"""A second network, which reads a text's meaning where the first reads its spelling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from taskorder.forms.records import Opening
from taskorder.models.archive import Parts, nested, within
from taskorder.models.inputs import Inputs
from taskorder.models.neural.network import Network
from taskorder.models.text import encoder
from taskorder.runtime.arrays import Floats, Sparse

PROBE = "A pump leaks at the seal."
"""Its vector tells whether an encoder is still the one that training used."""
_NAME_STRENGTH = 9
_CLOSEST_NAMES = 400
_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class MeaningReader:
    encoder: str
    probe: Floats
    centre: Floats
    """The mean vector of the training texts. What all of them share tells nothing."""
    names: Floats
    """(columns, dimensions) The vector of each value's description, less its field's centre. Zeros for "none"."""
    name_centres: Floats
    """(fields, dimensions) The mean vector of each field's values."""
    scale: float
    """How strongly the vector itself enters the network. With few records, the names should lead."""

    def problem(self) -> str | None:
        """Why texts cannot be read for their meaning now, or None if they can."""
        if problem := encoder.problem_with(self.encoder):
            return problem
        [probe] = encoder.encode(self.encoder, [PROBE])
        if probe.shape != self.probe.shape or probe @ self.probe < 0.95:
            return f'The encoder "{self.encoder}" has changed since this model was trained. Train it again.'
        return None

    def centred(self, vectors: Floats) -> Floats:
        return np.asarray(vectors - self.centre * vectors.any(axis=1, keepdims=True))

    def vectors(self, openings: Sequence[Opening]) -> Floats:
        texts = [opening.original or opening.text for opening in openings]
        return self.centred(encoder.encode(self.encoder, texts))

    def inputs(self, vectors: Floats, further: Sparse) -> Inputs:
        """`vectors` are centred, and `further` has the terms that are not of the text."""
        parts = np.array_split(vectors, len(vectors) // _AT_ONCE + 1)
        terms = hstack([csr_array(vectors * np.float32(self.scale)), further], "csr")
        return Inputs(terms, vstack([self._closeness(part) for part in parts], "csr"))

    def _closeness(self, vectors: Floats) -> Sparse:
        """(texts, columns) How near each value's name is. In a large form only the nearest stand out."""
        closeness = _NAME_STRENGTH * vectors @ self.names.T
        if closeness.shape[1] > _CLOSEST_NAMES:
            floors = np.partition(closeness, -_CLOSEST_NAMES, axis=1)[:, [-_CLOSEST_NAMES]]
            closeness = (closeness - floors).clip(0)
        return csr_array(closeness)


@dataclass(frozen=True, eq=False)
class Meaning:
    reader: MeaningReader
    network: Network
    weight: float
    """Its share in each probability, which held-out records decide."""

    def to_parts(self) -> Parts:
        return nested("reader", vars(self.reader)) | self.network.to_parts() | {"weight": self.weight}

    @classmethod
    def from_parts(cls, parts: Parts) -> "Meaning":
        return cls(MeaningReader(**within("reader", parts)), Network.from_parts(parts), parts["weight"])
