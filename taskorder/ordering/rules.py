"""A form's rules as constraints on the positions of its choice fields."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from taskorder.errors import InputError
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.settings import Place, Rule
from taskorder.ordering.constraints import Constraints


def constraints_of(form: Form) -> Constraints:
    """They include what dependent lists, conditions and sections ask. Contradictory rules are named in an error."""
    parents = _parents_first(form)
    rules = list(dict.fromkeys([*parents, *form.rules]))
    if (constraints := _if_possible(form, rules)) is not None:
        return constraints
    for rule in reversed(rules[:]):  # keep only those that the contradiction needs
        if _if_possible(form, others := [other for other in rules if other != rule]) is None:
            rules = others
    named = "; ".join(describe(form, rule) + (" (its dependent list)" if rule in parents else "") for rule in rules)
    if form.has_logic and _if_possible(form, rules, with_logic=False):
        raise InputError(
            f"The form's conditions and sections leave no room for: {named}. A condition's fields are asked first, "
            "and a form with sections can fix only its first and its last field. Change one or the other."
        )
    if len(rules) == 1:
        raise InputError(
            f"This rule cannot be met with {len(form.choice_fields)} fields: {named}. Change or remove it."
        )
    raise InputError(f"These rules contradict each other: {named}. Remove one of them.")


def describe(form: Form, rule: Rule) -> str:
    name = f'"{form.fields[rule.field].name}"'
    if rule.place is Place.BEFORE:
        return f'{name} before "{form.fields[rule.other].name}"'
    return f"{name} at position {rule.other}" if rule.place is Place.AT else f"{name} {rule.place}"


def broken_by(form: Form, order: Sequence[int]) -> list[Rule]:
    """`order` holds field ids."""
    positions = to_positions(form, order)
    return [
        rule
        for rule in (*_parents_first(form), *form.rules)
        if not ((alone := _if_possible(form, [rule], with_logic=False)) and alone.allows(positions))
    ]


def mended(form: Form, order: Sequence[int]) -> list[int]:
    """The nearest order that has every choice field and obeys the rules. Both hold field ids."""
    listed = dict.fromkeys(field.id for field in form.choice_fields)
    complete = dict.fromkeys(each for each in (*order, *listed) if each in listed)
    return to_ids(form, constraints_of(form).nearest(to_positions(form, list(complete))))


def to_positions(form: Form, field_ids: Sequence[int]) -> list[int]:
    positions = {field.id: position for position, field in enumerate(form.choice_fields)}
    return [positions[field_id] for field_id in field_ids]


def to_ids(form: Form, positions: Sequence[int]) -> list[int]:
    return [form.choice_fields[position].id for position in positions]


def _parents_first(form: Form) -> list[Rule]:
    return [
        Rule(field.choices.parent, Place.BEFORE, field.id)
        for field in form.choice_fields
        if field.choices.parent is not None
    ]


def _if_possible(form: Form, rules: list[Rule], with_logic: bool = True) -> Constraints | None:
    count, before, pinned = len(form.choice_fields), [], dict[int, int]()
    for rule in rules:
        if rule.place is Place.BEFORE:
            first, second = to_positions(form, [rule.field, rule.other])
            before.append((first, second))
            continue
        position = {Place.FIRST: 1, Place.LAST: count}.get(rule.place, rule.other) - 1
        if position not in range(count) or pinned.setdefault(to_positions(form, [rule.field])[0], position) != position:
            return None
    groups = _sections(form.choice_fields) if with_logic and form.has_logic else []
    if with_logic and form.has_logic:
        before += _needed_first(form)
    if any(1 < len(group) < count for group in groups):
        if not set(pinned.values()) <= {0, count - 1}:
            return None
        for item, position in pinned.items():
            before += [(other, item) if position else (item, other) for other in range(count) if other != item]
        pinned = {}
    constraints = Constraints.of(count, before, pinned, groups)
    return constraints if constraints.is_possible else None


def _needed_first(form: Form) -> list[tuple[int, int]]:
    """List pairs of positions. A list also waits for those that it needs by way of a typed field or a section."""
    late = {field_id: at for at, field_id in enumerate(sorted(form.dependencies.late))}
    pairs = [
        (late[each], at) for field_id, at in late.items() for each in form.dependencies.needs[field_id] & set(late)
    ]
    before = Constraints.of(len(late), pairs, groups=_sections(form.fields[each] for each in late)).before
    lists = [late[field.id] for field in form.choice_fields]
    return [(first, second) for first, second in np.argwhere(before[np.ix_(lists, lists)]).tolist()]


def _sections(fields: Iterable[Field]) -> list[frozenset[int]]:
    """List the positions, among these fields, of each section's members."""
    members = defaultdict(set)
    for position, field in enumerate(fields):
        for depth in range(len(field.logic.section)):
            members[field.logic.section[: depth + 1]].add(position)
    return list(map(frozenset, members.values()))
