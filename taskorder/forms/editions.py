"""Giving a field a code list, or a new edition of it. Values keep their ids, so no record is rewritten."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from taskorder.errors import InputError, quoted
from taskorder.forms import edits, limits
from taskorder.forms.code_list import Code, CodeList, Edition
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.spelling import value_key


@dataclass(frozen=True)
class EditionChanges:
    """What an edition does to a field. The numbers are value ids."""

    added: list[Code]
    retitled: dict[int, str]
    dropped: list[int]
    """They were on the edition before, and are retired."""
    unlisted: list[int]
    """They are on offer, but on neither edition."""
    unmerged: list[int]
    """They were merged into other codes, and come back."""


def changes(field: Field, edition: Edition) -> EditionChanges:
    before = set(field.choices.code_list.listed)
    added = []
    retitled = {}
    kept = set()
    for code in edition.codes:
        value_id = field.choices.own_id(code.code)
        kept.add(value_id)
        if value_id is None or value_id not in before:
            added.append(code)
        elif field.choices.code_list.labels.get(value_id, "") != code.label:
            retitled[value_id] = code.label
    dropped = [each for each in field.choices.code_list.listed if each not in kept]
    unlisted = [each for each in field.choices.on_offer if each not in kept and each not in before]
    return EditionChanges(added, retitled, dropped, unlisted, sorted(field.choices.merged.keys() & kept))


def with_edition(field: Field, edition: Edition, *, closed: bool = False) -> Field:
    """Describe a field's values by an edition. What it drops is retired, and what it takes up again comes back."""
    if not field.is_choice:
        raise InputError(f'"{field.name}" is not picked from a list, so it takes no codes. Change its kind first.')
    grown = edits.with_values(field, (each.code for each in edition.codes))
    described = _described(grown, edition)
    before = set(field.choices.code_list.listed)
    now = set(described.listed)
    returned = now - before if before else set()
    retired = field.choices.retired.difference(returned).union(before - now - field.choices.merged.keys())
    merged = {old: new for old, new in field.choices.merged.items() if old not in now}
    return grown.with_choices(code_list=described, retired=retired, merged=merged, closed=closed)


def edition_of(field: Field) -> Edition:
    described = field.choices.code_list
    codes = (
        Code(
            field.choices.values[each],
            described.labels.get(each, ""),
            described.definitions.get(each, ""),
            described.other_names.get(each, ()),
            field.choices.values[described.parents[each]] if each in described.parents else "",
        )
        for each in described.listed
    )
    return Edition(described.name, tuple(codes))


def with_successors(form: Form, field_id: int, pairs: Iterable[tuple[str, str]]) -> tuple[Form, list[str]]:
    """Merge each old code into its new one. The notes name those for which that would falsify old records."""
    field = form.fields[field_id]
    listed = set(field.choices.code_list.listed)
    successors: dict[int, set[int]] = defaultdict(set)
    for old, new in pairs:
        if (old_id := field.choices.own_id(old)) is None or old_id in field.choices.lapsed:
            continue
        if (new_id := field.choices.own_id(new)) is None or new_id not in listed:
            raise InputError(f'"{old}" is to become "{new}", which is not on the list. Correct the table.')
        successors[old_id].add(new_id)
    split = [old for old, new in successors.items() if len(new) > 1]
    moves = {old: min(new) for old, new in successors.items() if len(new) == 1 and old not in new}
    reused = [old for old in moves if old in listed]
    notes = [
        f'In "{field.name}", these were not merged, as {cause}: {quoted(field.choices.values[each] for each in left)}.'
        for left, cause in ((split, "each has several new codes"), (reused, "the list still has them"))
        if left
    ]
    return edits.merge_each(form, field_id, {old: new for old, new in moves.items() if old not in listed}), notes


def note_on_unlisted(field: Field) -> list[str]:
    """Return a note on the values that no edition of a field's code list has had, if there are any."""
    choices = field.choices
    explained = choices.extras.union(choices.code_list.labels, choices.code_list.listed, choices.merged)
    lacking = [name for value_id, name in choices.names.items() if value_id not in explained]
    if not lacking:
        return []
    if choices.closed:
        return [note_on_history_alone(field, lacking)]
    return [f'"{field.name}" has values that {choices.code_list.name} lacks. They are kept: {quoted(lacking, 30)}.']


def note_on_history_alone(field: Field, names: Iterable[str]) -> str:
    return (
        f'"{field.name}" is a closed list, and lacks {quoted(names, 30)}. The records keep them, but they are not '
        'offered. To offer one, use "Bring back" under Values on the Forms page.'
    )


def check(codes: Iterable[Code], places: Iterable[str]) -> None:
    """Refuse a repeated code, a missing parent and a cycle. `places` says where each row stands, for the message."""
    rows: dict[str, tuple[Code, str]] = {}
    for code, place in zip(codes, places, strict=True):
        if not (key := value_key(code.code)):
            raise InputError(f"{place} has no code. Give it one, or delete it.")
        if key in rows:
            raise InputError(f'{place} repeats the code "{code.code}" ({rows[key][1]}). Keep one of the two.')
        rows[key] = (code, place)
    parents = {key: value_key(code.parent) for key, (code, _) in rows.items()}
    for key, (code, place) in rows.items():
        if parents[key] and parents[key] not in rows:
            raise InputError(f'{place} has the parent "{code.parent}", which is not on the list. Add or correct it.')
    depths = {"": 0}
    for key in rows:
        path: dict[str, None] = {}
        while key not in depths:
            if key in path:
                code, place = rows[key]
                raise InputError(f'{place} makes "{code.code}" its own ancestor. Correct its parent.')
            path[key] = None
            key = parents[key]
        depths.update((each, depth) for depth, each in enumerate(reversed(path), depths[key] + 1))
    limits.check_levels(max(depths.values()))


def _described(field: Field, edition: Edition) -> CodeList:
    ids = [field.choices.own_id(each.code) or 0 for each in edition.codes]
    rows = dict(zip(ids, edition.codes, strict=True))
    if len(rows) < len(ids):
        twin = next(code for each, code in zip(ids, edition.codes, strict=True) if rows[each] is not code)
        raise InputError(f'"{twin.code}" is another name of a code that is on the list too. Keep one of the two.')
    old = field.choices.code_list
    labels = old.labels | {each: code.label for each, code in rows.items()}
    definitions = old.definitions | {each: code.definition for each, code in rows.items()}
    other_names = old.other_names | {each: code.other_names for each, code in rows.items()}
    parents = {each: parent for each, parent in old.parents.items() if each not in rows}
    parents |= {each: field.choices.own_id(code.parent) or 0 for each, code in rows.items() if code.parent}
    return CodeList(
        edition.name,
        tuple(ids),
        labels,
        {each: text for each, text in definitions.items() if text},
        {each: names for each, names in other_names.items() if names},
        parents,
        old.label_column,
        old.hides_codes,
    )
