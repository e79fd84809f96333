"""One record being filled."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import TypeAlias

import numpy as np

from taskorder.errors import InputError
from taskorder.forms import limits
from taskorder.forms.form import Field, Form
from taskorder.forms.records import Answer, Cell, Opening, joined_text
from taskorder.models.model import Reading
from taskorder.ordering.walk import Walk
from taskorder.suggesting.suggester import Situation, Suggester

Given: TypeAlias = str | float | Iterable[str | float] | None
"""An answer as a caller may give it: text, a value, a list of values, or None for not answered."""

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Suggestion:
    value: str
    probability: float


@dataclass(frozen=True)
class Step:
    field: str
    suggestions: list[Suggestion]
    """Best first."""
    preselected: list[str]
    """The values that Enter would confirm, best first. They can reach beyond the suggestions."""
    unsure: bool = False
    """Nothing is ticked, though the answer is probably not "none"."""


class Entry:
    """A record in progress, from `Assistant.start`. It holds only the answers that it is given."""

    def __init__(self, suggester: Suggester, walk: Walk, known: Mapping[str, Given]) -> None:
        self._suggester = suggester
        self._form = suggester.form
        self._walk = walk
        self._answers: dict[str, Answer] = {}
        self._cells: list[Cell] = [None] * len(walk.choices)
        self._outdated: set[str] = set()
        self._reading: Reading | None = None
        self._situation: Situation | None = None
        for name, given in known.items():
            self.answer(name, given)
            # A blank in the input is a field still to be asked. Only an empty list says "none".
            if self._answers[name] is None or (isinstance(given, str) and not given.strip()):
                self.answer(name, None)
                del self._answers[name]
        self._outdated.clear()
        if any(field.name in self._answers for field in self._form.evidence_fields):
            self._knowing_all_but(None)  # the text is read now, so that the first step is as quick as the rest

    @property
    def values(self) -> dict[str, Answer]:
        """The answers so far: text for a typed field, a list for a choice field, None for a skipped one."""
        return {name: list(answer) if isinstance(answer, list) else answer for name, answer in self._answers.items()}

    def next(self, k: int | None = 5) -> Step | None:
        """The next choice field that is still open, or None when the record is complete.

        A dependent list opens again if its answer does not fit a later change of its parent.
        """
        field = next_field(self, self._walk.choices)
        return None if field is None else self.suggest(field.name, k)

    def suggest(self, field: str, k: int | None = 5) -> Step:
        """The `k` likeliest values of a field, given the text and all other answers. `k=None` ranks every value."""
        target, suggester = self._form.field(field), self._suggester
        if not target.is_choice:
            raise InputError(f'"{field}" is a {target.kind} field. Only fields picked from a list have suggestions.')
        if k is not None and (not isinstance(k, Integral) or k < 1):
            raise InputError(f"k is the number of suggestions: 1 or more, or None for all. It was {k!r}.")
        position = suggester.layout.position(target.id)
        situation = self._knowing_all_but(position)
        probabilities = suggester.probabilities(situation, position)
        ranked = np.argsort(-probabilities[0, :-1], kind="stable")
        if target.retired or target.merged or target.parent is not None:
            ranked = ranked[suggester.on_offer(situation.evidence, position)[0, ranked]]
        ticked = ranked[suggester.ticks(probabilities, position)[0, ranked]]
        shown = zip(ranked[:k].tolist(), probabilities[0, ranked[:k]].tolist(), strict=True)
        return Step(
            field,
            [Suggestion(target.values[value], probability) for value, probability in shown],
            [target.values[value] for value in ticked],
            unsure=not len(ticked) and bool(probabilities[0, -1] < 0.5),
        )

    def answer(self, field: str, values: Given) -> None:
        """Set or change an answer. `[]` is "none" and None skips the field. New values are allowed."""
        target = self._form.field(field)
        before, answer = self._answers.get(field), as_valid_answer(target, values)
        self._answers[field], self._situation = answer, None
        if not target.is_choice:
            self._reading = self._reading if answer == before else None
            return
        position, cell = self._suggester.layout.position(target.id), as_evidence(target, answer)
        self._outdated.discard(field)
        if cell != self._cells[position]:
            self._cells[position] = cell
            for child, own in zip(self._form.choice_fields, self._cells, strict=True):
                if child.parent == target.id:
                    fits = cell is None or not isinstance(own, tuple) or all(child.fits(each, cell) for each in own)
                    (self._outdated.discard if fits else self._outdated.add)(child.name)

    def _knowing_all_but(self, position: int | None) -> Situation:
        suggester = self._suggester
        if self._reading is None:
            self._reading = suggester.read_one(opening_of(self._form, self._answers))
        if position is not None and self._cells[position] is not None:
            others = [*self._cells[:position], None, *self._cells[position + 1 :]]
            return suggester.situation(self._reading, suggester.layout.encode_rows([others]))
        if self._situation is None:
            self._situation = suggester.situation(self._reading, suggester.layout.encode_rows([self._cells]))
        return self._situation


def walk_of(entry: Entry) -> Walk:
    return entry._walk


def next_field(entry: Entry, among: Iterable[int]) -> Field | None:
    """The field to ask next, of those with these ids. None if they all have a standing answer."""
    fields = entry._form.fields
    settled = entry._answers.keys() - entry._outdated
    open_ids = {field_id for field_id in among if fields[field_id].name not in settled}
    situation = None if entry._outdated else partial(entry._knowing_all_but, None)
    chosen = entry._walk.next_field(open_ids, situation)
    return None if chosen is None else fields[chosen]


def outdated(entry: Entry) -> frozenset[str]:
    """The dependent lists that must be answered again."""
    return frozenset(entry._outdated)


def opening_of(form: Form, answers: Mapping[str, Answer]) -> Opening:
    text, date = joined_text(answers.get(field.name) for field in form.evidence_fields), form.date_field
    written = answers.get(date.name) if date else None
    return Opening(text, date.moment(written) if date and isinstance(written, str) else None)


def as_evidence(field: Field, answer: Answer) -> tuple[int, ...] | None:
    if answer is None:
        return None
    listed = tuple(value_id for label in answer if (value_id := field.value_id(label)) is not None)
    return listed if listed or not answer else None  # new values alone tell the model nothing


def as_valid_answer(field: Field, given: Given) -> Answer:
    if given is None or (isinstance(given, float) and math.isnan(given)):  # pandas marks a blank with NaN
        return None
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if isinstance(given, bytes | Mapping) or any(map(_is_not_a_value, items)):
        raise InputError(f'The answer to "{field.name}" must be text or a list of texts, not {given!r}.')
    if any(_HALF_CHARACTER.search(str(item)) for item in items):
        raise InputError(f'The answer to "{field.name}" has half of a character in it. Send it as valid Unicode.')
    texts = list(map(str, items))
    limits.check_answer(texts if field.is_choice else "".join(texts), field.name)
    if field.is_choice:
        return field.spell(texts)
    if len(items) > 1:
        raise InputError(f'"{field.name}" is a {field.kind} field. Give it one text, not a list of {len(items)}.')
    return texts[0] if texts else ""


def _is_not_a_value(item: object) -> bool:
    return item is None or (isinstance(item, Iterable) and not isinstance(item, str))
