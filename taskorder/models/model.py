"""What the rest of the project needs of a model. tests/models/test_contract.py holds every model to it.

A prediction has three stages, `model.read(openings)(evidence)(field)`, so that a record's steps can share the
work on its text, and its open fields can share the work on its answers.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

from taskorder.forms.records import Opening
from taskorder.models.archive import Parts
from taskorder.models.layout import Layout
from taskorder.runtime.arrays import Bools, Floats, Sparse

if TYPE_CHECKING:
    from taskorder.models.condensing import Condensing
    from taskorder.models.meaning import Meaning
    from taskorder.models.novelty import Novelty

Predictions: TypeAlias = Callable[[int], Floats]
"""From a field that is still open to probabilities (records, values + 1). The last is that of "none".

A value that training never saw has the probability 0, and every other value has more. What a single-valued
field's probabilities leave of 1 is the chance of such a value.
"""

Reading: TypeAlias = Callable[[Sparse], Predictions]
"""From the answers that are known so far, (records, columns)."""


class Model(Protocol):
    @property
    def layout(self) -> Layout: ...

    @property
    def seen(self) -> Bools:
        """(columns,) Whether any training record had the value."""

    @property
    def cutoffs(self) -> Floats | None:
        """(columns,) For a model that makes its own decisions: the probability above which a value is ticked."""

    @property
    def novelty(self) -> "Novelty | None":
        """What the model knows about values that it never saw."""

    @property
    def meaning(self) -> "Meaning | None":
        """The part that uses a sentence encoder."""

    @property
    def condensing(self) -> "Condensing | None":
        """For a model that was trained on only the used part of its code lists."""

    def read(self, openings: Sequence[Opening]) -> Reading: ...

    def to_parts(self) -> Parts: ...
