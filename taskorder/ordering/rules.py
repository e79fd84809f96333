"""A form's rules as constraints on the positions among its `step_fields`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

import numpy as np

from taskorder.errors import InputError
from taskorder.forms.field import Field
from taskorder.forms.form import Form, Phase
from taskorder.forms.settings import Place, Rule
from taskorder.ordering.constraints import Constraints
from taskorder.runtime.arrays import Ints

WHY_PHASES = (
    "Typed answers help to suggest the lists, so typed fields come first. To ask one after the lists, set it to be "
    "asked last on the Forms page."
)
_PHASES = {
    Phase.BEFORE_LISTS: "the typed fields",
    Phase.LISTS: "the lists",
    Phase.AFTER_LISTS: "the typed fields that are asked last",
}
_NOT_ASKED = -1
"""The phase of a list that is hidden or only shown. Its answer comes with the record, before any step."""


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
    if len(rules) == 1 and len({form.phase_of(form.fields[at]) for at in rules[0].field_ids}) > 1:
        raise InputError(f"This rule cannot be met: {named}. {WHY_PHASES}")
    if len(rules) == 1:
        count = len(places_for(form, rules[0].field))
        raise InputError(f"This rule cannot be met with {count} fields: {named}. Change or remove it.")
    raise InputError(f"These rules contradict each other: {named}. Remove one of them.")


def describe(form: Form, rule: Rule) -> str:
    name = f'"{form.fields[rule.field].title}"'
    if rule.place is Place.BEFORE:
        return f'{name} before "{form.fields[rule.other].title}"'
    place = f"at position {rule.other}" if rule.place is Place.AT else rule.place
    if not has_phases(form):
        return f"{name} {place}"
    return f"{name} {place} among {_PHASES[form.phase_of(form.fields[rule.field])]}"


def broken_by(form: Form, order: Sequence[int]) -> list[Rule]:
    """`order` holds field ids."""
    positions = to_positions(form, order)
    return [
        rule
        for rule in (*_parents_first(form), *form.rules)
        if not ((alone := _if_possible(form, [rule], with_logic=False)) and alone.allows(positions))
    ]


def mended(form: Form, order: Sequence[int]) -> list[int]:
    """The nearest order that has every step and obeys the rules. Both hold field ids."""
    return to_ids(form, constraints_of(form).nearest(to_positions(form, completed(form, order))))


def completed(form: Form, order: Sequence[int]) -> list[int]:
    """Return an order with just the form's steps. One that it lacks comes last in its phase."""
    phases = {field.id: _phase_of(form, field) for field in form.step_fields}
    return sorted((at for at in dict.fromkeys([*order, *phases]) if at in phases), key=phases.__getitem__)


def asked(form: Form, order: Iterable[int]) -> list[int]:
    """Return an order as a person meets it, without the lists that are not asked. Both hold field ids."""
    return [field_id for field_id in order if form.fields[field_id].is_asked]


def with_typed_steps(form: Form, field_ids: Collection[int]) -> Form:
    """Return the form with these typed fields as steps. If a rule's position needs its former ones too, they stay."""
    changed = form.with_typed_steps(field_ids)
    if changed is form or _if_possible(changed, list(form.rules)) is not None:
        return changed
    return form.with_typed_steps({*field_ids, *form.typed_steps})


def phases_of(form: Form) -> Ints:
    """Return each step's phase, (fields,)."""
    return np.array([_phase_of(form, field) for field in form.step_fields], int)


def has_phases(form: Form) -> bool:
    """Tell whether the steps that are asked fall into more than one phase."""
    return len({form.phase_of(field) for field in form.step_fields if field.is_asked}) > 1


def _phase_of(form: Form, field: Field) -> int:
    return form.phase_of(field) if field.is_asked else _NOT_ASKED


def to_positions(form: Form, field_ids: Sequence[int]) -> list[int]:
    positions = {field.id: position for position, field in enumerate(form.step_fields)}
    return [positions[field_id] for field_id in field_ids]


def to_ids(form: Form, positions: Sequence[int]) -> list[int]:
    return [form.step_fields[position].id for position in positions]


def _parents_first(form: Form) -> list[Rule]:
    return [
        Rule(field.choices.parent, Place.BEFORE, field.id)
        for field in form.choice_fields
        if field.choices.parent is not None
    ]


def places_for(form: Form, field_id: int) -> range:
    """Return the places in an order that belong to a field's phase. A rule's position counts among those."""
    phases, own = phases_of(form), _phase_of(form, form.fields[field_id])
    return range((phases < own).sum(), (phases <= own).sum())


def _is_resting(form: Form, rule: Rule) -> bool:
    """Tell whether a rule has no say for now, because it names a list that is not asked, or counts on its place."""
    if not all(form.fields[field_id].is_asked for field_id in rule.field_ids):
        return True
    is_of_lists = rule.place is Place.AT and form.fields[rule.field].is_choice
    return is_of_lists and len(places_for(form, rule.field)) < rule.other <= len(form.choice_fields)


def _if_possible(form: Form, rules: list[Rule], with_logic: bool = True) -> Constraints | None:
    phases, pinned = phases_of(form), dict[int, int]()
    before = [(first, second) for first, second in np.argwhere(phases[:, None] < phases).tolist()]
    for rule in (rule for rule in rules if not _is_resting(form, rule)):
        item, *others = to_positions(form, rule.field_ids)
        if others:
            before.append((item, others[0]))
            continue
        peers = places_for(form, rule.field)
        position = peers.start + {Place.FIRST: 1, Place.LAST: len(peers)}.get(rule.place, rule.other) - 1
        if position not in peers or pinned.setdefault(item, position) != position:
            return None
    groups = []
    if with_logic and form.has_logic:
        lists = frozenset(np.flatnonzero(phases == Phase.LISTS).tolist())
        before += [pair for pair in _needed_first(form) if lists.issuperset(pair)] + _typed_in_turn(form)
        sections = (section & lists for section in _sections(form.choice_fields))
        groups = [group for group in sections if 1 < len(group) < len(lists)]
    for item, position in pinned.items() if groups else ():
        peers = places_for(form, form.step_fields[item].id)
        if position not in (peers[0], peers[-1]):
            return None
        others = [other for other in np.flatnonzero(phases == phases[item]).tolist() if other != item]
        before += [(item, other) if position == peers[0] else (other, item) for other in others]
    constraints = Constraints.of(len(phases), before, {} if groups else pinned, groups)
    return constraints if constraints.is_possible else None


def _typed_in_turn(form: Form) -> list[tuple[int, int]]:
    """List pairs of positions that logic demands of typed steps. Late ones get their places from it alone."""
    typed = {field.id: at for at, field in enumerate(form.step_fields) if not field.is_choice}
    early = typed.keys() - form.dependencies.late
    pairs = [(first, second) for first in early for second in (form.dependencies.resting_on([first]) & early) - {first}]
    return [(typed[first], typed[second]) for first, second in (*pairs, *pairwise(sorted(typed.keys() - early)))]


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
