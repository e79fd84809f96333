"""All the values that a field offers. A page fetches a long list once, and not with every step."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from taskorder.forms.answers import Answer, ValueIds
from taskorder.forms.conformity import note_on_misfit
from taskorder.forms.dependent_lists import parent_values
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.logic.scope import Scope
from taskorder.forms.spelling import search_key, value_key
from taskorder.forms.value_search import rows_are_numbered
from taskorder.workspace import Workspace
from taskorder.workspace.forms import StoredForm


class ListedCode(NamedTuple):
    code: str
    label: str
    words: str
    """The search key of its label and its other names."""
    definition: str
    parent: int
    """A position in the listing, or -1 at the top."""
    is_offered: bool


class Elsewhere(NamedTuple):
    """A name that the field knows but does not offer here. A page must not take it for a new value."""

    key: str
    note: str
    value: str | None
    """What a person who types it can still pick."""
    fits: bool


@dataclass(frozen=True)
class Listing:
    search_keys: dict[str, str]
    """By value, in alphabetical order."""
    codes: list[ListedCode]
    """For a field with a code list: its values and the headings above them, in the list's order."""
    elsewhere: list[Elsewhere]
    numbered: bool
    digest: str
    """It changes with the rest."""


def of_field(workspace: Workspace, form: StoredForm, field: Field, parent_answer: Answer) -> Listing:
    parents = parent_values(
        form.form, field, {} if field.choices.parent is None else {field.choices.parent: parent_answer}
    )

    def make() -> Listing:
        return _listing(form.form, field, parents)

    return workspace.form_cache.get((Listing, form.id, field.id, repr(parents)), make, form.row.revision)


def in_record(form: Form, field: Field, answers: Mapping[int, Answer], scope: Scope) -> Listing | None:
    """Return a list as one record has it, if a filter or its labels make that differ from one record to the next."""
    labelled = scope.labelled(field)
    if labelled is field and not field.logic.choice_filter:
        return None
    return _listing(form, labelled, parent_values(form, field, answers), scope.filtered_out(field))


def _listing(form: Form, field: Field, parents: ValueIds | None, refused: Collection[int] = ()) -> Listing:
    fitting = {at for at in field.choices.on_offer if parents is None or field.choices.fits(at, parents)}
    offered = fitting.difference(refused)
    values = sorted((field.choices.values[at] for at in offered), key=value_key)
    codes = _codes(field, offered) if field.choices.code_list else []
    elsewhere = _elsewhere(form, field, offered, fitting - offered)
    digest = hashlib.sha256(ascii([values, codes, elsewhere]).encode()).hexdigest()[:16]
    search_keys = {value: search_key(value) for value in values}
    return Listing(search_keys, codes, elsewhere, rows_are_numbered(values, field.kind), digest)


def _codes(field: Field, offered: set[int]) -> list[ListedCode]:
    described = field.choices.code_list
    shown = offered.union(*map(described.ancestors, offered))
    ordered = [each for each in dict.fromkeys([*described.listed, *sorted(shown)]) if each in shown]
    positions = {value_id: position for position, value_id in enumerate(ordered)}
    return [
        ListedCode(
            field.choices.values[each],
            label := described.labels.get(each, ""),
            search_key(" ".join([label or field.choices.values[each], *described.other_names.get(each, ())])),
            described.definitions.get(each, ""),
            positions.get(described.parents.get(each, -1), -1),
            each in offered,
        )
        for each in ordered
    ]


def _elsewhere(form: Form, field: Field, offered: Collection[int], refused: Collection[int]) -> list[Elsewhere]:
    names = {name: value_id for value_id, name in enumerate(field.choices.values) if value_id not in offered}
    found = []
    for name, own in (field.choices.former_names | names).items():
        if own in field.choices.lapsed:
            continue
        value_id = field.choices.merged.get(own, own)
        key = value_key(name)
        if value_id in offered:
            found.append(
                Elsewhere(
                    key, f"“{name}” is now “{field.choices.caption(value_id)}”.", field.choices.values[value_id], True
                )
            )
        elif value_id in field.choices.retired:
            found.append(Elsewhere(key, f"“{field.choices.caption(value_id)}” is retired.", None, False))
        elif value_id in refused:
            note = f"“{field.choices.caption(value_id)}” does not go with the other answers."
            found.append(Elsewhere(key, note, None, False))
        elif value_id not in field.choices.withheld:
            pickable = None if field.choices.closed else field.choices.values[value_id]
            found.append(Elsewhere(key, note_on_misfit(form, field, value_id), pickable, False))
    return found
