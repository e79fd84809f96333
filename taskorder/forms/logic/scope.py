"""What applies to one record as its answers stand. `Entry`, the Fill page, the API and filling all ask here."""

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from taskorder.forms.answers import Answer, ValueIds
from taskorder.forms.field import Clock, Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic import moments
from taskorder.forms.logic.evaluation import Lookup, evaluate, holds
from taskorder.forms.logic.syntax import REFERENCE, Node
from taskorder.forms.logic.values import (
    PATTERN_FAILURES,
    Picked,
    Unknown,
    Value,
    as_stored,
    as_text,
    is_blank,
    picks_of,
    value_of,
)

LABEL = "label"
"""The column of `choice_rows` that has a row's own label."""


def shared_label(labels: Iterable[str]) -> str:
    """Return what a value with several rows is called while nothing tells which of them is meant."""
    return " / ".join(dict.fromkeys(filter(None, labels)))


def reading_of(clock: Clock) -> str:
    return moments.today() if clock is Clock.TODAY else moments.now()


class Scope:
    """Everything goes by field id. A field that does not apply reads as a blank, whatever its answer is."""

    def __init__(self, form: Form, answers: Mapping[int, Answer], among: Sequence[int] | None = None) -> None:
        """A field that `answers` lacks is still open. One with None was skipped, and reads as a blank.
        An open field that the clock fills reads as the present.

        among: the only fields to judge, each after those that it reads.
        """
        self._form = form
        self._answers = dict(answers)
        self._calculated: dict[int, Value | Unknown] = {}
        self.closed: set[int] = set()
        """The fields that do not apply."""
        self.waiting: set[int] = set()
        """The fields for which an open one has yet to decide that."""
        for field_id in among or (form.dependencies.order if form.has_logic else ()):
            self._settle(form.fields[field_id])

    @classmethod
    def finished(cls, form: Form, answers: Mapping[int, Answer]) -> "Scope":
        """Return the scope of a record to which nothing more is added."""
        return cls(form, dict.fromkeys(field.id for field in form.fields if not field.logic.clock) | dict(answers))

    def after(self, field_id: int, answer: Answer) -> "Scope":
        """Return the scope with one more answer. This one stays as it is."""
        if not self._form.has_logic:
            return self
        other = copy.copy(self)
        other._answers = self._answers | {field_id: answer}
        readers = self._form.dependencies.readers
        if stale := set(readers.get(field_id, ())):
            other._calculated = dict(self._calculated)
            other.closed = set(self.closed)
            other.waiting = set(self.waiting)
            for each in self._form.dependencies.order:
                if each in stale:
                    other._settle(self._form.fields[each])
                    stale.update(readers.get(each, ()))
        return other

    def applies_for_certain(self, field_id: int) -> bool:
        return field_id not in self.closed and field_id not in self.waiting

    def accepts(self, field: Field, value_ids: ValueIds) -> bool:
        """Tell whether a list may be given these values with nobody there to look."""
        if not self.applies_for_certain(field.id) or not self.filtered_out(field).isdisjoint(value_ids):
            return False
        return not field.logic.checks or not self.after(field.id, value_ids).complaint(field)

    @property
    def calculations(self) -> dict[int, str]:
        known = {at: value for at, value in self._calculated.items() if not isinstance(value, Unknown)}
        return {at: as_stored(value) for at, value in known.items() if at not in self.closed}

    def stops(self, note: Field) -> bool:
        """Tell whether a note is shown for certain, and has no result to show."""
        applies = not note.logic.condition or holds(note.logic.condition, self._lookup(note)) is True
        return applies and (not note.logic.calculation or self._value(note) == "")

    def complaint(self, field: Field) -> str | None:
        """Return the message of the first check that a field's answer fails. As in ODK, a blank passes them all."""
        if not field.logic.checks or self._value(field) == "":
            return None
        for check in field.logic.checks:
            verdict = holds(check.test, self._lookup(field))
            if verdict is False:
                return self.worded(check.message) or f"This answer is not allowed. It must meet: {check.test}"
            if isinstance(verdict, Unknown) and verdict in PATTERN_FAILURES:
                return (
                    f"This answer cannot be checked: {verdict.value}."
                    f" Change the answer, or ask a lead to simplify the check: {check.test}"
                )
        return None

    def filtered_out(self, field: Field) -> set[int]:
        """Find the ids of the values that a list's filter turns down."""
        rows_by_value = field.logic.choice_rows.items()
        return {value_id for value_id, rows in rows_by_value if not any(self._passes(field, row) for row in rows)}

    def labelled(self, field: Field) -> Field:
        """Return a list with the labels that its values have in this record. Mostly that is the same object."""
        if not field.labels_vary:
            return field
        listed = field.choices.code_list
        labels = {value_id: self._label(field, value_id) for value_id in listed.labels}
        changed = {value_id: label for value_id, label in labels.items() if label != field.choices.label_of(value_id)}
        return field.with_choices(code_list=replace(listed, labels=listed.labels | changed)) if changed else field

    def default(self, field: Field) -> Answer:
        value = evaluate(field.logic.default, self._lookup(field)) if field.logic.default else ""
        if isinstance(value, Unknown) or is_blank(value):
            return None
        return field.current(tuple(picks_of(value)) if field.kind is Kind.MULTI else as_text(value))

    def worded(self, text: str, *, is_choice: bool = False) -> str:
        """Put the answers in place of each `${name}` in a label. That of a choice may be such an answer itself."""

        def answer(match: re.Match[str]) -> str:
            if not self._form.has_field(match[1]):
                return match[0]
            field = self._form.field(match[1])
            value = self._value(field)
            if isinstance(value, Picked):
                label_of = partial(self._own_label, field) if is_choice else value.label_of
                listed = ((pick, field.choices.own_id(pick)) for pick in value.picks)
                return ", ".join(pick if at is None else label_of(at) for pick, at in listed)
            return "…" if isinstance(value, Unknown) else as_text(value)

        return REFERENCE.sub(answer, text)

    def _label(self, field: Field, value_id: int) -> str:
        label = self._own_label(field, value_id)
        return self.worded(label, is_choice=True) if "${" in label else label

    def _own_label(self, field: Field, value_id: int) -> str:
        """Return the label of a value's rows that pass the filter, unless a lead has given it another."""
        label = field.choices.label_of(value_id)
        rows = field.logic.choice_rows.get(value_id, ())
        if len(rows) < 2 or label != shared_label(row.get(LABEL, "") for row in rows):
            return label
        return shared_label(row[LABEL] for row in rows if self._passes(field, row)) or label

    def _passes(self, field: Field, row: Mapping[str, str]) -> bool:
        return holds(field.logic.choice_filter, self._lookup(field, row)) not in (False, *PATTERN_FAILURES)

    def _settle(self, field: Field) -> None:
        if field.logic.condition:
            applies = holds(field.logic.condition, self._lookup(field))
            (self.closed.add if applies is False else self.closed.discard)(field.id)
            (self.waiting.add if applies is Unknown.OPEN else self.waiting.discard)(field.id)
        if field.logic.calculation:
            lookup = self._lookup(field)
            stored = value_of(field, self._answers.get(field.id))
            result = evaluate(field.logic.calculation, lambda node: stored if node.kind == "own" else lookup(node))
            self._calculated[field.id] = "" if not isinstance(result, Unknown) and is_blank(result) else result

    def _lookup(self, own: Field, row: Mapping[str, str] | None = None) -> Lookup:
        def lookup(node: Node) -> Value | Unknown:
            if node.kind == "column":
                return (row or {}).get(node.word, "")
            read = own if node.kind == "own" else self._form.field(node.word)
            if row is not None and read is own:  # its labels rest on this very filter
                return value_of(own, self._answers.get(own.id))
            return self._value(read)

        return lookup

    def _value(self, field: Field) -> Value | Unknown:
        if field.id in self.closed:
            return ""
        if field.logic.calculation:
            return Unknown.OPEN if field.id in self.waiting else self._calculated.get(field.id, Unknown.OPEN)
        if field.logic.clock and field.id not in self._answers:
            return reading_of(field.logic.clock)
        answer = self._answers.get(field.id)
        if not field.is_asked and not answer:
            return "" if field.logic.is_note else Unknown.UNSUPPORTED
        return value_of(field, answer, partial(self._label, field)) if field.id in self._answers else Unknown.OPEN
