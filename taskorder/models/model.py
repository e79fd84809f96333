"""What the rest of the project needs of a model. tests/models/test_contract.py holds every model to it.

A prediction has three stages, `model.read(openings)(evidence)(field)`, so that a record's steps can share the
work on its text, and its open fields can share the work on its answers.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from taskorder.forms.records import Opening
from taskorder.models.archive import Parts
from taskorder.models.layout import Layout
from taskorder.models.stages import Reading
from taskorder.runtime.arrays import Bools, Floats

if TYPE_CHECKING:
    from taskorder.models.condensing import Condensing
    from taskorder.models.meaning import Meaning
    from taskorder.models.novelty import Novelty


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
