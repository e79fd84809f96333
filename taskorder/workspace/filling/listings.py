"""All the values that a field offers. A page fetches a long list once, and not with every step."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from taskorder.forms.answers import Answer
from taskorder.forms.conformity import note_on_misfit
from taskorder.forms.dependent_lists import parent_values
from taskorder.forms.field import Field
from taskorder.forms.form import Form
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
        offered = {each for each in field.choices.on_offer if parents is None or field.choices.fits(each, parents)}
        values = sorted((field.choices.values[each] for each in offered), key=value_key)
        codes = _codes(field, offered) if field.choices.code_list else []
        elsewhere = _elsewhere(form.form, field, offered)
        digest = hashlib.sha256(ascii([values, codes, elsewhere]).encode()).hexdigest()[:16]
        search_keys = {value: search_key(value) for value in values}
        return Listing(search_keys, codes, elsewhere, rows_are_numbered(values, field.kind), digest)

    return workspace.form_cache.get((Listing, form.id, field.id, repr(parents)), make, form.row.revision)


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


def _elsewhere(form: Form, field: Field, offered: Collection[int]) -> list[Elsewhere]:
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
        elif value_id not in field.choices.withheld:
            pickable = None if field.choices.closed else field.choices.values[value_id]
            found.append(Elsewhere(key, note_on_misfit(form, field, value_id), pickable, False))
    return found
