"""Walking held-out records through an order, all at once.

At each field the model sees the text and the true answers to earlier fields, just as with `Entry`.
"""

from dataclasses import dataclass

import numpy as np

from taskorder.arrays import Ints
from taskorder.models.model import Model
from taskorder.records import Records
from taskorder.scoring.effort import effort, preselect


@dataclass(frozen=True, eq=False)
class Replay:
    """Counts of values, each (records, fields). A field that is not answered counts nowhere."""

    true: Ints
    hits: Ints
    preselected: Ints

    @property
    def effort(self) -> Ints:
        return effort(additions=self.true - self.hits, deletions=self.preselected - self.hits)

    @property
    def unaided_effort(self) -> Ints:
        return effort(additions=self.true, deletions=np.zeros_like(self.true))

    @property
    def utility(self) -> float:
        """The share of effort saved."""
        return float(1 - self.effort.sum() / max(self.unaided_effort.sum(), 1))


class Replayer:
    """A model and records that it has not seen, ready to be replayed in any order."""

    def __init__(self, model: Model, records: Records) -> None:
        self.model, self.layout = model, model.layout
        self.reading = model.read(records.texts())
        self.answers = self.layout.encode(records)
        # Counted from the records, so that a value outside the layout is still a miss.
        columns = [records.columns[field_id] for field_id in self.layout.field_ids]
        self.answered = np.array([[cell is not None for cell in column] for column in columns], bool).T
        self.true = np.array([[len(cell or ()) for cell in column] for column in columns], int).T

    def __len__(self) -> int:
        return len(self.reading)

    def replay(self, orders: Ints) -> Replay:
        """`orders` is one order (fields,) for all records, or one for each (records, fields)."""
        positions = np.broadcast_to(orders, self.true.shape).argsort(axis=1)
        hits, preselected = np.zeros_like(self.true), np.zeros_like(self.true)
        for field, single in enumerate(self.layout.single):
            evidence = self.layout.reveal(self.answers, positions < positions[:, [field]])
            probabilities = self.model.predict(self.reading, evidence, field)[:, :-1]
            chosen = preselect(probabilities, single) & self.answered[:, [field]]
            truth = self.answers[:, self.layout.block(field)].toarray()[:, :-1] > 0
            hits[:, field], preselected[:, field] = (chosen & truth).sum(axis=1), chosen.sum(axis=1)
        return Replay(self.true, hits, preselected)
