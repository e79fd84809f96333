"""One record being filled."""

import copy
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from taskorder.documents.reader import read_path
from taskorder.errors import InputError
from taskorder.forms import conformity
from taskorder.forms.answers import Answer, Document, Given, Shown
from taskorder.forms.dependent_lists import has_nothing_to_offer, under_other_parents
from taskorder.forms.field import Field, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Opening, opening_of_row
from taskorder.ordering.walk import Walk
from taskorder.suggesting.suggester import Situation, Suggester
from taskorder.suggesting.sureness import is_unsure, may_be_passed
from taskorder.suggesting.typed_steps import Offer, offer_for
from taskorder.suggesting.vouching import Bar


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


class EntryState:
    """The answers of a record in progress, and what follows from them. `Entry` is its public face."""

    def __init__(
        self, suggester: Suggester, walk: Walk, known: Mapping[str, Given], precision: float | None = None
    ) -> None:
        self.suggester = suggester
        self._form = suggester.form
        self.walk = walk
        self._bar = Bar() if precision is None else suggester.experience.sureness.bar(precision)
        self._answers: dict[int, Answer] = {}
        self._evidence: dict[int, Answer] = dict.fromkeys(field.id for field in self._form.choice_fields)
        """The answers that apply, with a place for each choice field in the suggester's order."""
        self._outdated: set[int] = set()
        self._opening: Opening | None = None
        decided = {}
        for name, given in known.items():
            field = self._form.field(name)
            answer = field.parse(given)
            # A blank in the input is a field still to be asked, but for a text that the lists are picked by.
            is_blank = isinstance(given, str) and not given.strip()
            if answer is not None and (not is_blank or self._is_read_for_lists(field)):
                self._answers[field.id] = answer
            if field.id in self._answers or isinstance(answer, str):  # to a condition, a blank text is an answer
                decided[field.id] = answer
        self.scope = Scope(self._form, decided)
        for field_id in self._answers:
            self._take_in(self._form.fields[field_id])
        self._outdated.clear()
        if self._evidence and any(field.id in self._answers for field in self._form.evidence_fields):
            suggester.read_one(self._read())  # now, so that the first step is as quick as the rest

    @property
    def form(self) -> Form:
        return self._form

    @property
    def values(self) -> dict[str, Shown]:
        return self._shown(self._applying())

    @property
    def set_aside(self) -> dict[str, Shown]:
        return self._shown({at: answer for at, answer in self._answers.items() if answer and at in self.scope.closed})

    @property
    def problems(self) -> dict[str, str]:
        answered = (self._form.fields[field_id] for field_id in self._applying())
        found = {field.name: self.scope.complaint(field) for field in answered}
        unasked = (field for field in self._form.fields if field.kind is Kind.IGNORED)
        found |= {field.name: conformity.objection(field, self.scope) for field in unasked}
        return {name: message for name, message in found.items() if message}

    def applies(self, field: str) -> bool:
        return self._form.field(field).id not in self.scope.closed

    def next(self, k: int | None = 5) -> Step | None:
        among = set(self.walk.steps)
        while (field := self.next_field(among)) is not None:
            step = self.suggest(field.name, k)
            if field.is_choice or step.suggestions:
                return step
            among.remove(field.id)
        return None

    def suggest(self, field: str, k: int | None = 5) -> Step:
        target = self._form.field(field)
        is_source = target.id in self.suggester.experience.rankers.sources or target.kind is Kind.DOCUMENT
        if is_source and not target.is_choice:
            raise InputError(
                f'"{field}" is a text that suggestions are drawn from. '
                "Only fields picked from a list, and short typed ones, have suggestions."
            )
        if target.presence is Presence.RETIRED:
            raise InputError(f'"{field}" is retired, so it has no suggestions.')
        if k is not None and (not isinstance(k, Integral) or k < 1):
            raise InputError(f"k is the number of suggestions: 1 or more, or None for all. It was {k!r}.")
        return self._listed_step(target, k) if target.is_choice else self._typed_step(target, k)

    def offer(self, target: Field, k: int | None) -> Offer:
        """Return a typed field's suggestions with their places in the text."""
        return offer_for(self.suggester, target, self._applying(), k, self.scope)

    def _typed_step(self, target: Field, k: int | None) -> Step:
        candidates, preselected, confidence = self.offer(target, k)
        return Step(
            target.name,
            [Suggestion(candidate.value, candidate.probability) for candidate in candidates],
            [preselected] if preselected else [],
            unsure=not preselected,
            confidence=confidence,
            sure=self._bar.passes(target.id, confidence),
        )

    def _listed_step(self, target: Field, k: int | None) -> Step:
        position = self.suggester.layout.position(target.id)
        others = list((self._evidence | {target.id: None}).values())
        forecast = self.suggester.forecast(self._read(), others, position)
        probabilities = forecast.probabilities
        ranked = np.argsort(-probabilities[:-1], kind="stable")
        ranked = ranked[forecast.on_offer[ranked]]
        refused = self.scope.filtered_out(target)
        ranked = (ranked[~np.isin(ranked, list(refused))] if refused else ranked)[:k]
        shown = zip(ranked.tolist(), probabilities[ranked].tolist(), strict=True)
        ticked = sorted(forecast.ticked, key=lambda value: -probabilities[value])
        ticked = self._allowed(target, [value for value in ticked if value not in refused])
        is_whole = len(ticked) == len(forecast.ticked)
        unsure = is_unsure(bool(ticked), probabilities)
        may_pass = is_whole and may_be_passed(target, bool(ticked), unsure)
        label_of = self.scope.labelled(target).choices.label_of
        return Step(
            target.name,
            [Suggestion(target.choices.values[value], probability, label_of(value)) for value, probability in shown],
            [target.choices.values[value] for value in ticked],
            unsure=unsure,
            confidence=forecast.confidence if is_whole else 0.0,
            sure=may_pass and self._bar.passes(target.id, forecast.confidence),
        )

    def proposals(self, k: int | None = 5) -> list[Step]:
        trial = copy.copy(self)
        trial._answers = dict(self._answers)
        trial._evidence = dict(self._evidence)
        trial._outdated = set(self._outdated)
        steps = []
        while (step := trial.next(k)) is not None:
            steps.append(step)
            trial.answer(step.field, step.preselected)
        return steps

    def answer(self, field: str, values: Given) -> None:
        target = self._form.field(field)
        self._answers[target.id] = answer = target.parse(values)
        before = self.scope
        self.scope = before.after(target.id, answer)
        self._outdated.discard(target.id)
        for field_id in (target.id, *before.closed ^ self.scope.closed):
            self._take_in(self._form.fields[field_id])

    def next_field(self, among: Iterable[int]) -> Field | None:
        """Return the field to ask next, of those with these ids. None if they all have a standing answer."""
        fields = self._form.fields
        settled = self._answers.keys() - self._outdated
        open_ids = set(among) - settled - self.scope.closed
        unanswered = (fields[field_id] for field_id in open_ids - self._answers.keys())
        open_ids -= {field.id for field in unanswered if has_nothing_to_offer(self._form, field, self._evidence)}
        chosen = self.walk.next_field(open_ids, None if self._outdated else self._situation)
        return None if chosen is None else fields[chosen]

    @property
    def outdated(self) -> list[Field]:
        """The dependent lists that must be answered again."""
        return [self._form.fields[field_id] for field_id in sorted(self._outdated - self.scope.closed)]

    def _is_read_for_lists(self, field: Field) -> bool:
        is_suggested_text = field.kind is Kind.TEXT and field.id in self.suggester.typed_ids
        return is_suggested_text and bool(self._evidence) and self._form.is_known_at_start(field)

    def _allowed(self, target: Field, ticked: list[int]) -> list[int]:
        """Drop the least likely ticks until the rest pass the field's checks."""
        while target.logic.checks and ticked:
            supposed = self.scope.after(target.id, tuple(ticked))
            if supposed.complaint(target) is None:
                break
            ticked = ticked[:-1]
        return ticked

    def _take_in(self, target: Field) -> None:
        """Make a field's answer evidence for the others, if it applies."""
        if not target.is_choice or target.presence is Presence.RETIRED:
            self._opening = None
            return
        answer = None if target.id in self.scope.closed else self._answers.get(target.id)
        if answer != self._evidence[target.id]:
            self._evidence[target.id] = answer
            for child in self._form.choice_fields:
                if child.choices.parent == target.id:
                    is_outdated = under_other_parents(self._form, child, self._evidence)
                    (self._outdated.add if is_outdated else self._outdated.discard)(child.id)

    def _applying(self) -> dict[int, Answer]:
        return {field_id: answer for field_id, answer in self._answers.items() if field_id not in self.scope.closed}

    def _shown(self, answers: Mapping[int, Answer]) -> dict[str, Shown]:
        fields = self._form.fields
        return {fields[field_id].name: fields[field_id].show(answer) for field_id, answer in answers.items()}

    def _read(self) -> Opening:
        if self._opening is None:
            self._opening = opening_of(self._form, self._applying())
        return self._opening

    def _situation(self) -> Situation:
        return self.suggester.situation_of(self._read(), list(self._evidence.values()))


class Entry:
    """A record in progress, from `Assistant.start`. It holds only the answers that it is given."""

    def __init__(self, state: EntryState) -> None:
        self.state = state

    @property
    def values(self) -> dict[str, Shown]:
        """The answers so far: text for a typed field, a list for a choice field, None for a skipped one."""
        return self.state.values

    @property
    def set_aside(self) -> dict[str, Shown]:
        """The answers to fields that no longer apply. They are not among `values` until those apply again."""
        return self.state.set_aside

    @property
    def problems(self) -> dict[str, str]:
        """The message of each check that an answer or a calculation fails, and each required note, by field name."""
        return self.state.problems

    def applies(self, field: str) -> bool:
        """Tell whether a field is to be asked. It is, unless the answers so far rule out its condition."""
        return self.state.applies(field)

    def next(self, k: int | None = 5) -> Step | None:
        """The next open field that applies and is a list or has suggestions, or None when none is left.

        A dependent list opens again if its answer does not fit a later change of its parent.
        """
        return self.state.next(k)

    def suggest(self, field: str, k: int | None = 5) -> Step:
        """The `k` likeliest values of a field, given the text and all other answers. `k=None` ranks every value.

        A typed field may have none.
        """
        return self.state.suggest(field, k)

    def proposals(self, k: int | None = 5) -> list[Step]:
        """A step for each open field, in order, as if the ticks of the earlier ones were accepted. Nothing changes."""
        return self.state.proposals(k)

    def answer(self, field: str, values: Given) -> None:
        """Set or change an answer. `[]` is "none" and None skips the field. New values are allowed."""
        self.state.answer(field, with_document_read(self.state.form, field, values))


def opening_of(form: Form, answers: Mapping[int, Answer]) -> Opening:
    return opening_of_row(form, [answers.get(field.id) for field in form.fields])


def with_document_read(form: Form, field: str, given: Given) -> Given:
    """Read the file that a document field's answer names. Only the public classes may: the server follows no path."""
    is_path = isinstance(given, str | os.PathLike) and not isinstance(given, Document) and str(given).strip()
    return read_path(str(given)) if is_path and form.field(field).kind is Kind.DOCUMENT else given
