"""Which fields each field rests on. This reads only the names in expressions, so it needs no parser."""

from collections import defaultdict
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

from taskorder.errors import InputError
from taskorder.forms.logic.syntax import REFERENCE, references

if TYPE_CHECKING:
    from taskorder.forms.form import Field, Form


class Dependencies:
    """Everything goes by field id."""

    def __init__(self, form: "Form") -> None:
        self.reads = {field.id: _read_by(form, field.condition, field.calculation) for field in form.fields}
        """The fields that decide whether each one applies, or what it works out to."""
        needed = {field.id: self.reads[field.id] | _narrowed_by(form, field) for field in form.fields}
        wished = {field.id: needed[field.id] | _mentioned_by(form, field) for field in form.fields}
        _in_order(form, needed)
        try:
            self.order = _in_order(form, wished)
            self.needs = wished
            """The fields that are asked before each one."""
        except InputError:  # a check or a label can do without an answer, so it gives way
            self.order = _in_order(form, needed)
            self.needs = needed
        self.readers: dict[int, set[int]] = defaultdict(set)
        for field_id, read in self.reads.items():
            for each in read:
                self.readers[each].add(field_id)
        self.late: set[int] = set()
        """The fields that are not known before the first choice is made."""
        for field in (form.fields[each] for each in self.order):
            if field.is_choice or field.asked_last or not self.late.isdisjoint(self.needs[field.id]):
                self.late.add(field.id)


def _read_by(form: "Form", *expressions: str) -> set[int]:
    return {form.field(name).id for expression in expressions for name in references(expression)}


def _narrowed_by(form: "Form", field: "Field") -> set[int]:
    parents = set() if field.parent is None else {field.parent}
    return parents | _read_by(form, field.choice_filter) - {field.id}


def _mentioned_by(form: "Form", field: "Field") -> set[int]:
    """Find the earlier fields that a field's checks, default and wording read."""
    worded = [form.field(name).id for name in REFERENCE.findall(field.label + field.help) if form.has_field(name)]
    read = _read_by(form, field.default, *(check.test for check in field.checks))
    return {each for each in read.union(worded) if each < field.id}


def _in_order(form: "Form", needs: Mapping[int, set[int]]) -> list[int]:
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = ", which depends on ".join(f'"{form.fields[each].name}"' for each in reversed(error.args[1]))
        raise InputError(f"These fields wait for each other in a circle: {circle}. Change one of them.") from error
