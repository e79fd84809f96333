"""Finding fields that past records answer only after certain answers to an earlier list."""

from dataclasses import dataclass

import numpy as np

from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Column, Records
from taskorder.runtime.arrays import Bools

_FEWEST_RECORDS = 20
_MOST_VALUES = 30
_LEAST_ANSWERED = 0.9
_MOST_EXCEPTIONS = 0.005


@dataclass(frozen=True)
class ProposedCondition:
    field: int
    gate: int
    values: list[str]
    """The answers to the gate after which the field is answered."""
    records_with: int
    answered_with: int
    records_without: int
    answered_without: int

    @property
    def misses(self) -> int:
        return self.records_with - self.answered_with + self.answered_without


def proposals(records: Records) -> list[ProposedCondition]:
    """Propose, for each field without a condition, the one that explains its blanks best."""
    form = records.form
    small = (field for field in form.choice_fields if 1 < len(field.choices.names) <= _MOST_VALUES)
    gates = [(gate, _picks(gate, records.value_ids(gate))) for gate in small]
    best = []
    for field in (each for each in form.fields if each.is_asked and not each.logic.condition):
        answered = records.columns[field.id].astype(bool)
        if min(answered.sum(), (~answered).sum()) < _FEWEST_RECORDS:
            continue
        found = (_proposal(field, answered, gate, picks) for gate, picks in gates if gate.id < field.id)
        best += sorted(filter(None, found), key=lambda each: each.misses)[:1]
    return best


def _picks(gate: Field, column: Column) -> Bools:
    """(records, values)"""
    picks = np.zeros((len(column), len(gate.choices.values)), bool)
    for row, cell in enumerate(column):
        picks[row, list(cell or ())] = True
    return picks


def _proposal(field: Field, answered: Bools, gate: Field, picks: Bools) -> ProposedCondition | None:
    shares = picks[answered].sum(axis=0) / picks.sum(axis=0).clip(1)
    opening = shares >= (0.5 if gate.kind is Kind.SINGLE else _LEAST_ANSWERED)
    inside = picks[:, opening].any(axis=1)
    if min(inside.sum(), (~inside).sum()) < _FEWEST_RECORDS:
        return None
    if answered[inside].mean() < _LEAST_ANSWERED or answered[~inside].mean() > _MOST_EXCEPTIONS:
        return None
    return ProposedCondition(
        field.id,
        gate.id,
        [gate.choices.values[each] for each in np.flatnonzero(opening)],
        records_with=int(inside.sum()),
        answered_with=int(answered[inside].sum()),
        records_without=int((~inside).sum()),
        answered_without=int(answered[~inside].sum()),
    )
