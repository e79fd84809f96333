"""One record being filled."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TypeAlias

import numpy as np

from taskorder.arrays import Floats
from taskorder.errors import InputError
from taskorder.form import Field, Form
from taskorder.models.model import Model
from taskorder.records import Answer, Cell, joined_text
from taskorder.scoring.effort import preselect

Given: TypeAlias = str | float | Iterable[str | float] | None
"""An answer as a caller may give it: text, a value, a list of values, or None for not answered."""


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


class Entry:
    """A record in progress, from `Assistant.start`. It holds only the answers that it is given."""

    def __init__(self, form: Form, model: Model, order: Sequence[str], known: Mapping[str, Given]) -> None:
        self._form, self._model, self._order = form, model, order
        self._answers: dict[str, Answer] = {}
        self._reading: Floats | None = None
        for name, given in known.items():
            self.answer(name, given)
            # A blank in the input is a field still to be asked. Only an empty list says "none".
            if self._answers[name] is None or (isinstance(given, str) and not given.strip()):
                del self._answers[name]

    @property
    def values(self) -> dict[str, Answer]:
        """The answers so far: text for a typed field, a list for a choice field, None for a skipped one."""
        return {name: list(answer) if isinstance(answer, list) else answer for name, answer in self._answers.items()}

    def next(self, k: int | None = 5) -> Step | None:
        """The first choice field in the order that is still open, or None when the record is complete."""
        name = next((name for name in self._order if name not in self._answers), None)
        return None if name is None else self.suggest(name, k)

    def suggest(self, field: str, k: int | None = 5) -> Step:
        """The `k` likeliest values of a field, given the text and all other answers. `k=None` ranks every value."""
        target = self._form.field(field)
        if not target.is_choice:
            raise InputError(f'"{field}" is a {target.kind} field. Only fields picked from a list have suggestions.')
        if k is not None and (not isinstance(k, Integral) or k < 1):
            raise InputError(f"k is the number of suggestions: 1 or more, or None for all. It was {k!r}.")
        layout = self._model.layout
        position = layout.position(target.id)
        if self._reading is None:
            texts = (self._answers.get(text.name) for text in self._form.evidence_fields)
            self._reading = self._model.read([joined_text(texts)])
        others = [None if field_id == target.id else self._cell(field_id) for field_id in layout.field_ids]
        known = self._model.predict(self._reading, layout.encode_rows([others]), position)[0, :-1]
        probabilities = np.zeros(len(target.values), known.dtype)  # values added since training come last
        probabilities[: len(known)] = known
        ranked = np.argsort(-probabilities, kind="stable")
        ticked = preselect(probabilities[None], layout.single[position])[0]
        return Step(
            field,
            [Suggestion(target.values[value], float(probabilities[value])) for value in ranked[:k]],
            [target.values[value] for value in ranked[ticked[ranked]]],
        )

    def answer(self, field: str, values: Given) -> None:
        """Set or change an answer. `[]` is "none" and None skips the field. New values are allowed."""
        target = self._form.field(field)
        self._answers[field] = as_valid_answer(target, values)
        if target in self._form.evidence_fields:
            self._reading = None

    def _cell(self, field_id: int) -> Cell:
        field = self._form.fields[field_id]
        answer = self._answers.get(field.name)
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
    if field.is_choice:
        return field.spell(map(str, items))
    if len(items) > 1:
        raise InputError(f'"{field.name}" is a {field.kind} field. Give it one text, not a list of {len(items)}.')
    return str(items[0]) if items else ""


def _is_not_a_value(item: object) -> bool:
    return item is None or (isinstance(item, Iterable) and not isinstance(item, str))
