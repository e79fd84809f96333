"""What applies to one record as its answers stand. `Entry`, the Fill page, the API and filling all ask here."""

import copy
import re
from collections.abc import Mapping, Sequence

from taskorder.forms.answers import Answer, ValueIds
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.evaluation import Lookup, evaluate, holds
from taskorder.forms.logic.syntax import REFERENCE, Node
from taskorder.forms.logic.values import PATTERN_FAILURES, Picked, Unknown, Value, as_text, picks_of, value_of


class Scope:
    """Everything goes by field id. A field that does not apply reads as a blank, whatever its answer is."""

    def __init__(self, form: Form, answers: Mapping[int, Answer], among: Sequence[int] | None = None) -> None:
        """A field that `answers` lacks is still open. One with None was skipped, and reads as a blank.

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
        return cls(form, dict.fromkeys(range(len(form.fields))) | dict(answers))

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
        return {at: as_text(value) for at, value in known.items() if at not in self.closed}

    def complaint(self, field: Field) -> str | None:
        """Return the message of the first check that a field's answer fails. As in ODK, a blank passes them all."""
        if self._value(field) == "":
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
        return {
            value_id
            for value_id, rows in field.logic.choice_rows.items()
            if all(
                holds(field.logic.choice_filter, self._lookup(field, row)) in (False, *PATTERN_FAILURES) for row in rows
            )
        }

    def default(self, field: Field) -> Answer:
        value = evaluate(field.logic.default, self._lookup(field)) if field.logic.default else ""
        if isinstance(value, Unknown) or not as_text(value):
            return None
        return field.current(tuple(picks_of(value)) if field.kind is Kind.MULTI else as_text(value))

    def worded(self, text: str) -> str:
        """Put the answers in place of each `${name}` in a label."""

        def answer(match: re.Match[str]) -> str:
            if not self._form.has_field(match[1]):
                return match[0]
            field = self._form.field(match[1])
            value = self._value(field)
            if isinstance(value, Picked):
                listed = ((each, field.choices.own_id(each)) for each in value.picks)
                return ", ".join(each if at is None else field.choices.label_of(at) for each, at in listed)
            return "…" if isinstance(value, Unknown) else as_text(value)

        return REFERENCE.sub(answer, text)

    def _settle(self, field: Field) -> None:
        if field.logic.condition:
            applies = holds(field.logic.condition, self._lookup(field))
            (self.closed.add if applies is False else self.closed.discard)(field.id)
            (self.waiting.add if applies is Unknown.OPEN else self.waiting.discard)(field.id)
        if field.logic.calculation:
            self._calculated[field.id] = evaluate(field.logic.calculation, self._lookup(field))

    def _lookup(self, own: Field, row: Mapping[str, str] | None = None) -> Lookup:
        def lookup(node: Node) -> Value | Unknown:
            if node.kind == "column":
                return (row or {}).get(node.word, "")
            return self._value(own if node.kind == "own" else self._form.field(node.word))

        return lookup

    def _value(self, field: Field) -> Value | Unknown:
        if field.id in self.closed:
            return ""
        if field.logic.calculation:
            return Unknown.OPEN if field.id in self.waiting else self._calculated.get(field.id, Unknown.OPEN)
        answer = self._answers.get(field.id)
        if not field.is_asked and not answer:
            return Unknown.UNSUPPORTED
        return value_of(field, answer) if field.id in self._answers else Unknown.OPEN
