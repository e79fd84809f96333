"""Which fields each field rests on. This reads only the names in expressions, so it needs no parser."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from taskorder.errors import InputError, not_found
from taskorder.forms.field import Field
from taskorder.forms.logic.syntax import REFERENCE, references


class Dependencies:
    """Everything goes by field id."""

    def __init__(self, fields: Sequence[Field]) -> None:
        ids = {field.name: field.id for field in fields}
        self.reads = {field.id: _read_by(ids, field.logic.condition, field.logic.calculation) for field in fields}
        """The fields that decide whether each one applies, or what it works out to."""
        needed = {field.id: self.reads[field.id] | _narrowed_by(ids, field) for field in fields}
        wished = {field.id: needed[field.id] | _mentioned_by(ids, field) for field in fields}
        _in_order(fields, needed)
        try:
            self.order = _in_order(fields, wished)
            self.needs = wished
            """The fields that are asked before each one."""
        except InputError:  # a check or a label can do without an answer, so it gives way
            self.order = _in_order(fields, needed)
            self.needs = needed
        self.readers: dict[int, set[int]] = defaultdict(set)
        for field_id, read in self.reads.items():
            for each in read:
                self.readers[each].add(field_id)
        self.late: set[int] = set()
        """The fields that are not known before the first choice is made."""
        for field in (fields[each] for each in self.order):
            if field.is_choice or field.asked_last or not self.late.isdisjoint(self.needs[field.id]):
                self.late.add(field.id)

    def resting_on(self, field_ids: Iterable[int]) -> set[int]:
        """Return these fields, and all that must wait for one of them."""
        resting = set(field_ids)
        for field_id in self.order:
            if not resting.isdisjoint(self.needs[field_id]):
                resting.add(field_id)
        return resting


def _read_by(ids: Mapping[str, int], *expressions: str) -> set[int]:
    names = [name for expression in expressions for name in references(expression)]
    if unknown := [name for name in names if name not in ids]:
        raise not_found("field", unknown[0], ids)
    return {ids[name] for name in names}


def _narrowed_by(ids: Mapping[str, int], field: Field) -> set[int]:
    parents = set() if field.choices.parent is None else {field.choices.parent}
    return parents | _read_by(ids, field.logic.choice_filter) - {field.id}


def _mentioned_by(ids: Mapping[str, int], field: Field) -> set[int]:
    """Find the earlier fields that a field's checks, default and wording read."""
    worded = [ids[name] for name in REFERENCE.findall(field.wording) if name in ids]
    read = _read_by(ids, field.logic.default, *(check.test for check in field.logic.checks))
    return {each for each in read.union(worded) if each < field.id}


def _in_order(fields: Sequence[Field], needs: Mapping[int, set[int]]) -> list[int]:
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = ", which depends on ".join(f'"{fields[each].name}"' for each in reversed(error.args[1]))
        raise InputError(f"These fields wait for each other in a circle: {circle}. Change one of them.") from error
