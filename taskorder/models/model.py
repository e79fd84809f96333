"""What the rest of the project needs of a model."""

from collections.abc import Sequence
from typing import Protocol

from taskorder.arrays import Floats, Sparse
from taskorder.models.layout import Layout


class Model(Protocol):
    @property
    def layout(self) -> Layout: ...

    def read(self, texts: Sequence[str]) -> Floats:
        """One row for each text: the work that all of a record's fields share."""

    def predict(self, reading: Floats, evidence: Sparse, field: int) -> Floats:
        """Probabilities (records, values + 1) for the field's block, so the last is that of "none".

        `evidence` holds the answers known so far, and not the field's own. A value that training never
        saw has the probability 0, and every other value has more.
        """
