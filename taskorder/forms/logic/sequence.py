"""Fitting typed fields and notes in among the lists: after what they rest on, and within their sections."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from taskorder.errors import InputError, quoted
from taskorder.forms.field import Field
from taskorder.forms.form import Form

_Unit = int | str
"""A field by its id, or a whole section by its heading."""


def sequence_of(form: Form, choices: Sequence[int], *, opening_apart: bool = True) -> list[int]:
    """List the ids of all fields, given those of the lists in an order that obeys the form's rules.

    What is known at the start comes first. Unless it is kept `opening_apart`, it does so only within its section.
    """
    places = _wished_places(form, [field_id for field_id in choices if form.fields[field_id].is_asked])
    late = form.dependencies.late
    opening = [field for field in form.fields if opening_apart and field.id not in late]
    rest = [field for field in form.fields if not opening_apart or field.id in late]
    first = _sorted({field.id: [field] for field in opening}, form, places)
    return [field.id for members in first for field in members] + _nested(form, rest, places, depth=0)


def _wished_places(form: Form, choices: Sequence[int]) -> dict[int, float]:
    """Give each list its rank. Any other field shares the place of the one that it follows."""
    ranks = {field_id: float(rank) for rank, field_id in enumerate(choices)}
    places = dict(ranks)
    for field in form.fields:
        if field.id not in ranks:
            places[field.id] = _wished_place(form, field, ranks, places)
    return places


def _wished_place(form: Form, field: Field, ranks: Mapping[int, float], places: Mapping[int, float]) -> float:
    fields = form.fields
    late = form.dependencies.late
    if field.id not in late:
        return -1
    needs = form.dependencies.needs[field.id] & late
    beside = [places[each] for each in needs if each in places and fields[each].logic.section == field.logic.section]
    if beside:
        return max(beside)
    previous = fields[field.id - 1] if field.id else None
    own_lists = [rank for each, rank in ranks.items() if fields[each].logic.section == field.logic.section]
    if field.logic.section and own_lists and (previous is None or previous.logic.section != field.logic.section):
        return min(own_lists) - 0.5
    if field.logic.is_note and field.id + 1 in ranks and fields[field.id + 1].logic.section == field.logic.section:
        return ranks[field.id + 1] - 0.5
    if field.logic.section and previous:
        return places[previous.id]
    return max((places.get(each, math.inf) for each in needs), default=math.inf)


def _nested(form: Form, fields: Collection[Field], places: Mapping[int, float], depth: int) -> list[int]:
    units: dict[_Unit, list[Field]] = defaultdict(list)
    for field in fields:
        units[field.logic.section[depth] if depth < len(field.logic.section) else field.id].append(field)
    sequence = []
    for members in _sorted(units, form, places):
        sequence += (
            _nested(form, members, places, depth + 1) if depth < len(members[0].logic.section) else [members[0].id]
        )
    return sequence


def _sorted(units: Mapping[_Unit, list[Field]], form: Form, places: Mapping[int, float]) -> list[list[Field]]:
    """Sort units by their places. One that an earlier unit needs is brought forward."""
    groups = list(units.values())
    unit_of = {field.id: at for at, members in enumerate(groups) for field in members}

    def needs_by_unit(needs_of: Callable[[Field], set[int]]) -> dict[int, set[int]]:
        return {
            at: {unit_of.get(needed, at) for field in members for needed in needs_of(field)} - {at}
            for at, members in enumerate(groups)
        }

    needs = needs_by_unit(lambda field: form.dependencies.needs[field.id])
    if _has_a_circle(needs):  # a calculation is worked out wherever it stands, so it need not hold anything up
        needs = needs_by_unit(lambda field: set() if _is_unseen(field) else _answers_needed(form, field))
    keys = [_key(members, places) for members in groups]
    try:
        last_first = reversed(list(TopologicalSorter(needs).static_order()))
    except CycleError as error:
        names = (groups[at][0].name if isinstance(unit := list(units)[at], int) else unit for at in error.args[1][1:])
        raise InputError(
            f"A section stays together, but {quoted(names)} each need an answer from another of them. "
            "Move a field to another section, or change its condition."
        ) from error
    for at in last_first:
        for each in needs[at]:
            keys[each] = min(keys[each], keys[at])
    sorter = TopologicalSorter(needs)
    sorter.prepare()
    ready: list[tuple[tuple[float, int], int]] = []
    result = []
    while sorter.is_active():
        for at in sorter.get_ready():
            heapq.heappush(ready, (keys[at], at))
        _, at = heapq.heappop(ready)
        result.append(groups[at])
        sorter.done(at)
    return result


def _has_a_circle(needs: Mapping[int, set[int]]) -> bool:
    try:
        TopologicalSorter(needs).prepare()
    except CycleError:
        return True
    return False


def _is_unseen(field: Field) -> bool:
    return not field.is_asked and not field.logic.is_note


def _answers_needed(form: Form, field: Field) -> set[int]:
    """Find the fields that one waits for, directly or through calculations."""
    needed = set(form.dependencies.needs[field.id])
    for field_id in reversed(form.dependencies.order):
        if field_id in needed and _is_unseen(form.fields[field_id]):
            needed = needed - {field_id} | form.dependencies.needs[field_id]
    return needed


def _key(members: list[Field], places: Mapping[int, float]) -> tuple[float, int]:
    """A section stands where its lists do. A list comes before the fields that share its place."""
    lists = [places[field.id] for field in members if field.is_choice and field.is_asked]
    return (min(lists), -1) if lists else (places[members[0].id], members[0].id)
