"""The typed steps of replayed records. Each distinct answer is numbered, and then scored like a list's value."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form, Phase
from taskorder.forms.records import Records
from taskorder.runtime.arrays import Bools, Floats, Ints
from taskorder.suggesting.suggester import Suggester
from taskorder.suggesting.typed_steps import Offer, meaning_of, offer_for

_MOST_RANKED = 20
_FEW_STEPS = 4


class Outcomes(NamedTuple):
    """What one field offered. Each has an entry for every record, and values go by their numbers."""

    ticked: Ints
    """-1 where nothing stood in the box, like the next where nothing was suggested."""
    top: Ints
    probability: Floats
    rank: Floats
    """The true answer's place among the suggestions, from 1. Infinite if it was not suggested."""


class TypedColumn:
    """One typed step's true answers, and what it offers after any other answers."""

    def __init__(self, suggester: Suggester, records: Records, field: Field, most: int | None) -> None:
        """Only the last `most` records count as answered."""
        self._suggester = suggester
        self._records = records
        self._field = field
        self._offers: dict[int, dict[frozenset[int], Offer]] = defaultdict(dict)
        self._numbers: dict[str, int] = {}
        self.cells: list[Answer] = [None] * len(records)
        """The answers as a list's."""
        for row in range(len(records))[-(most or len(records)) :]:
            if (answer := records.columns[field.id][row]) is not None:
                meaning = meaning_of(suggester, field, answer)
                self.cells[row] = (self._numbers.setdefault(meaning, len(self._numbers)),) if meaning else ()
        self.size = len(self._numbers) + 1
        """The last number stands for any value that is no record's answer."""
        self._given, self._may_know = _evidence_for(records.form, field)
        self.has_few_orders = bool(self._may_know.sum() <= _FEW_STEPS)
        """Whether it can afford to rank a record after every set of other steps."""
        self._by_spelling: dict[str, int] = {}

    def offer(self, row: int, known: Bools) -> Offer:
        """Return what a record is offered once the steps marked in `known` (fields,) are answered."""
        wanted = frozenset(np.flatnonzero(known & self._may_know).tolist())
        offers = self._offers[row]
        if wanted not in offers:
            others = np.flatnonzero(self._may_know).tolist()
            # Searching a text costs ten times as much as ranking it again at once. A second order foretells more.
            sizes = range(len(others) + 1) if offers and self.has_few_orders else ()
            every = (frozenset(some) for size in sizes for some in combinations(others, size))
            offers |= {steps: self._offer_after(row, steps) for steps in {wanted, *every} - offers.keys()}
        return offers[wanted]

    def outcomes(self, known: Bools) -> Outcomes:
        """`known` is (records, fields)."""
        count = len(self.cells)
        found = Outcomes(np.full(count, -1), np.full(count, -1), np.zeros(count), np.full(count, np.inf))
        for row, cell in enumerate(self.cells):
            if cell is None or not (offer := self.offer(row, known[row])).candidates:
                continue
            numbers = (self._number(candidate.value) for candidate in offer.candidates)
            found.rank[row] = next((rank for rank, number in enumerate(numbers, 1) if cell == (number,)), np.inf)
            found.top[row] = self._number(offer.candidates[0].value)
            found.ticked[row] = found.top[row] if offer.preselected else -1
            found.probability[row] = offer.candidates[0].probability
        return found

    def _offer_after(self, row: int, steps: frozenset[int]) -> Offer:
        known = (*self._given, *(self._records.form.step_fields[position].id for position in steps))
        answers = {field_id: self._records.columns[field_id][row] for field_id in known}
        return offer_for(self._suggester, self._field, answers, _MOST_RANKED)

    def _number(self, value: str) -> int:
        if value not in self._by_spelling:
            self._by_spelling[value] = self._numbers.get(meaning_of(self._suggester, self._field, value), self.size - 1)
        return self._by_spelling[value]


def _evidence_for(form: Form, target: Field) -> tuple[list[int], Bools]:
    """Return the ids of the fields that are known before any step, and which steps can be known before this one."""
    typed = [field.id for field in form.step_fields if not field.is_choice]
    waiting = form.dependencies.resting_on(typed) if form.has_logic else typed
    given = [
        field.id for field in form.fields if form.phase_of(field) is Phase.BEFORE_LISTS and field.id not in waiting
    ]
    phase = form.phase_of(target)
    if form.has_logic and phase is Phase.AFTER_LISTS:  # logic may ask it in among the lists
        needs = form.dependencies.needs[target.id]
        return given, np.array([form.phase_of(step) < Phase.LISTS or step.id in needs for step in form.step_fields])
    return given, np.array([form.phase_of(step) <= phase and step is not target for step in form.step_fields])
