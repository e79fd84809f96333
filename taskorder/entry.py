"""One record being filled."""

import copy
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import TypeAlias

import numpy as np

from taskorder.errors import InputError
from taskorder.forms import limits
from taskorder.forms.form import Field, Form, Need, Presence
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Answer, Cell, Opening, opening_of_row
from taskorder.ordering.walk import Walk
from taskorder.suggesting.suggester import Situation, Suggester
from taskorder.suggesting.sureness import Bar

Given: TypeAlias = str | float | Iterable[str | float] | None
"""An answer as a caller may give it: text, a value, a list of values, or None for not answered."""

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Suggestion:
    value: str
    probability: float
    label: str = ""
    """What a code means. Without a code list, it is the value."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or self.value)


@dataclass(frozen=True)
class Step:
    field: str
    suggestions: list[Suggestion]
    """Best first."""
    preselected: list[str]
    """The values that Enter would confirm, best first. They can reach beyond the suggestions."""
    unsure: bool = False
    """Nothing is ticked, though the answer is probably not "none"."""
    confidence: float = 0.0
    """The chance that the preselected values are exactly the answer."""
    sure: bool = False
    """At the precision that the entry was started with, this step needs no stop."""


class Entry:
    """A record in progress, from `Assistant.start`. It holds only the answers that it is given."""

    def __init__(
        self, suggester: Suggester, walk: Walk, known: Mapping[str, Given], precision: float | None = None
    ) -> None:
        self._suggester = suggester
        self._form = suggester.form
        self._walk = walk
        self._bar = Bar(math.inf) if precision is None else suggester.experience.sureness.bar(precision)
        self._answers: dict[str, Answer] = {}
        self._cells: list[Cell] = [None] * len(self._form.choice_fields)
        self._outdated: set[str] = set()
        self._opening: Opening | None = None
        decided = {}
        for name, given in known.items():
            field = self._form.field(name)
            answer = as_valid_answer(field, given)
            # A blank in the input is a field still to be asked. Only an empty list says "none".
            if answer is not None and not (isinstance(given, str) and not given.strip()):
                self._answers[name] = answer
            if name in self._answers or isinstance(answer, str):  # to a condition, a blank text is an answer
                decided[field.id] = answer
        self._scope = Scope(self._form, decided)
        for name in self._answers:
            self._take_in(self._form.field(name))
        self._outdated.clear()
        if any(field.name in self._answers for field in self._form.evidence_fields):
            suggester.read_one(self._read())  # now, so that the first step is as quick as the rest

    @property
    def values(self) -> dict[str, Answer]:
        """The answers so far: text for a typed field, a list for a choice field, None for a skipped one."""
        return {name: copy.copy(answer) for name, answer in self._answers.items() if self.applies(name)}

    @property
    def set_aside(self) -> dict[str, Answer]:
        """The answers to fields that no longer apply. They are not among `values` until those apply again."""
        return {name: copy.copy(each) for name, each in self._answers.items() if each and not self.applies(name)}

    @property
    def problems(self) -> dict[str, str]:
        """The message of each check that an answer fails, by field name."""
        found = {name: self._scope.complaint(self._form.field(name)) for name in self.values}
        return {name: message for name, message in found.items() if message}

    def applies(self, field: str) -> bool:
        """Tell whether a field is to be asked. It is, unless the answers so far rule out its condition."""
        return self._form.field(field).id not in self._scope.closed

    def next(self, k: int | None = 5) -> Step | None:
        """The next choice field that is open and applies, or None when the record is complete.

        A dependent list opens again if its answer does not fit a later change of its parent.
        """
        field = next_field(self, self._walk.choices)
        return None if field is None else self.suggest(field.name, k)

    def suggest(self, field: str, k: int | None = 5) -> Step:
        """The `k` likeliest values of a field, given the text and all other answers. `k=None` ranks every value."""
        target = self._form.field(field)
        if not target.is_choice:
            raise InputError(f'"{field}" is a {target.kind} field. Only fields picked from a list have suggestions.')
        if target.presence is Presence.RETIRED:
            raise InputError(f'"{field}" is retired, so it has no suggestions.')
        if k is not None and (not isinstance(k, Integral) or k < 1):
            raise InputError(f"k is the number of suggestions: 1 or more, or None for all. It was {k!r}.")
        position = self._suggester.layout.position(target.id)
        others = [*self._cells[:position], None, *self._cells[position + 1 :]]
        offer = self._suggester.offer(self._read(), others, position)
        probabilities = offer.probabilities
        ranked = np.argsort(-probabilities[:-1], kind="stable")
        ranked = ranked[offer.on_offer[ranked]]
        refused = self._scope.filtered_out(target)
        ranked = (ranked[~np.isin(ranked, list(refused))] if refused else ranked)[:k]
        shown = zip(ranked.tolist(), probabilities[ranked].tolist(), strict=True)
        ticked = sorted(offer.ticked, key=lambda value: -probabilities[value])
        ticked = self._allowed(target, [value for value in ticked if value not in refused])
        is_whole = len(ticked) == len(offer.ticked)
        may_pass = is_whole and (bool(ticked) or target.need is Need.OPTIONAL)
        return Step(
            field,
            [Suggestion(target.values[value], probability, target.label_of(value)) for value, probability in shown],
            [target.values[value] for value in ticked],
            unsure=not ticked and bool(probabilities[-1] < 0.5),
            confidence=offer.confidence if is_whole else 0.0,
            sure=may_pass and self._bar.passes(target.id, offer.confidence),
        )

    def proposals(self, k: int | None = 5) -> list[Step]:
        """A step for each open field, in order, as if the ticks of the earlier ones were accepted. Nothing changes."""
        trial = copy.copy(self)
        trial._answers = dict(self._answers)
        trial._cells = list(self._cells)
        trial._outdated = set(self._outdated)
        steps = []
        while (step := trial.next(k)) is not None:
            steps.append(step)
            trial.answer(step.field, step.preselected)
        return steps

    def answer(self, field: str, values: Given) -> None:
        """Set or change an answer. `[]` is "none" and None skips the field. New values are allowed."""
        target = self._form.field(field)
        self._answers[field] = answer = as_valid_answer(target, values)
        before = self._scope
        self._scope = before.after(target.id, answer)
        self._outdated.discard(field)
        for field_id in (target.id, *before.closed ^ self._scope.closed):
            self._take_in(self._form.fields[field_id])

    def _allowed(self, target: Field, ticked: list[int]) -> list[int]:
        """Drop the least likely ticks until the rest pass the field's checks."""
        while target.checks and ticked:
            supposed = self._scope.after(target.id, [target.values[value] for value in ticked])
            if supposed.complaint(target) is None:
                break
            ticked = ticked[:-1]
        return ticked

    def _take_in(self, target: Field) -> None:
        """Make a field's answer evidence for the others, if it applies."""
        if not target.is_choice or target.presence is Presence.RETIRED:
            self._opening = None
            return
        position = self._suggester.layout.position(target.id)
        cell = as_evidence(target, self._answers.get(target.name) if self.applies(target.name) else None)
        if cell != self._cells[position]:
            self._cells[position] = cell
            listed = _listed(target, cell)
            for child, own in zip(self._form.choice_fields, self._cells, strict=True):
                if child.parent == target.id:
                    fits = listed is None or all(child.fits(each, listed) for each in _listed(child, own) or ())
                    (self._outdated.discard if fits else self._outdated.add)(child.name)

    def _read(self) -> Opening:
        if self._opening is None:
            self._opening = opening_of(self._form, self.values)
        return self._opening

    def _situation(self) -> Situation:
        return self._suggester.situation_of(self._read(), self._cells)


def walk_of(entry: Entry) -> Walk:
    return entry._walk


def scope_of(entry: Entry) -> Scope:
    return entry._scope


def next_field(entry: Entry, among: Iterable[int]) -> Field | None:
    """The field to ask next, of those with these ids. None if they all have a standing answer."""
    fields = entry._form.fields
    settled = entry._answers.keys() - entry._outdated
    open_ids = {field_id for field_id in among if fields[field_id].name not in settled} - entry._scope.closed
    open_ids -= {field_id for field_id in open_ids if _has_nothing_to_ask(entry, fields[field_id])}
    situation = None if entry._outdated else entry._situation
    chosen = entry._walk.next_field(open_ids, situation)
    return None if chosen is None else fields[chosen]


def _has_nothing_to_ask(entry: Entry, field: Field) -> bool:
    """Tell whether it is an unanswered dependent list with no value under its parent's answer."""
    if field.parent is None or field.name in entry._answers:
        return False
    parent = entry._form.fields[field.parent]
    answer = entry._answers.get(parent.name) if entry.applies(parent.name) else None
    listed = _listed(parent, as_evidence(parent, answer))
    return listed is not None and field.has_nothing_under(listed)


def outdated(entry: Entry) -> frozenset[str]:
    """The dependent lists that must be answered again."""
    return frozenset(filter(entry.applies, entry._outdated))


def opening_of(form: Form, answers: Mapping[str, Answer]) -> Opening:
    return opening_of_row(form, [answers.get(field.name) for field in form.fields])


def as_evidence(field: Field, answer: Answer) -> tuple[int, ...] | None:
    """The ids of the answer's values. One that is not on the list gets the id just beyond it."""
    if answer is None:
        return None
    return tuple(len(field.values) if value_id is None else value_id for value_id in map(field.value_id, answer))


def _listed(field: Field, cell: Cell) -> tuple[int, ...] | None:
    """A cell without its new values. None if it has no others, as they narrow no dependent list."""
    if not isinstance(cell, tuple):
        return None
    listed = tuple(value_id for value_id in cell if value_id < len(field.values))
    return listed if listed or not cell else None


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
