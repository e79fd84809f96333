"""A field's list: adding, renaming, merging and retiring its values."""

from collections.abc import Callable, Iterable

import pandas as pd
import streamlit as st

from taskorder.errors import InputError
from taskorder.forms import edits
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.ui import frame
from taskorder.ui.forms import code_list_editor, form_words
from taskorder.workspace import forms, lists
from taskorder.workspace.forms import StoredForm

_CODE_LIST = "Code list"


def show(stored: StoredForm) -> None:
    listing, editor = st.columns([4, 3], gap="large")
    with listing:
        field = form_words.ask_field("List", stored.form.choice_fields, f"listed-{stored.id}")
        _table(stored, field)
    actions = {"Add": _add, "Rename": _rename, "Merge": _merge, "Retire": _retire, "Bring back": _restore}
    actions |= {} if field.choices.parent is None else {"Goes with": _place}
    with editor:
        action = st.pills("Change", [*actions, _CODE_LIST], default="Add", required=True, wrap=True)
        with frame.attempt():
            if action == _CODE_LIST:
                code_list_editor.show(stored, field)
                return
            with st.form(f"{action}-{stored.id}-{field.id}-{hash((field.choices.values, field.choices.on_offer))}"):
                actions[action](stored, field)


def _table(stored: StoredForm, field: Field) -> None:
    uses = lists.uses(frame.workspace(), stored, field)
    states = dict.fromkeys(field.choices.withheld, "heading") | dict.fromkeys(field.choices.retired, "retired")
    states |= {old: f"merged into {field.choices.caption(new)}" for old, new in field.choices.merged.items()}
    table = pd.DataFrame(
        [[label, uses[at], states.get(at, "")] for at, label in enumerate(field.choices.values)],
        columns=["Value", "Uses", "State"],
    )
    if field.choices.code_list:
        table.insert(1, "Label", [field.choices.code_list.labels.get(at, "") for at in range(len(table))])
    if field.choices.former_names:
        former = pd.Series(list(field.choices.former_names), list(field.choices.former_names.values()))
        table["Formerly"] = former.groupby(level=0).agg(" | ".join).reindex(table.index, fill_value="")
    if field.choices.parent is not None:
        parent = stored.form.fields[field.choices.parent]
        table["Goes with"] = [
            " | ".join(parent.choices.caption(each) for each in sorted(field.choices.under[at]))
            if at in field.choices.under
            else "any"
            for at in range(len(table))
        ]
    st.dataframe(
        table.drop(index=list(field.choices.lapsed)),
        hide_index=True,
        column_config={"Uses": st.column_config.Column(help=f"In the latest {lists.SAMPLE:,} records.")},
    )


def _add(stored: StoredForm, field: Field) -> None:
    labels = form_words.ask_values("New values", f"added-{stored.id}-{field.id}-{len(field.choices.values)}")
    _save(stored, field, "Add values", bool(labels), lambda now: edits.with_new_values(now, labels))


def _rename(stored: StoredForm, field: Field) -> None:
    has_codes = bool(field.choices.code_list)
    st.caption("Records and exports keep the code." if has_codes else "Every record shows and exports the new name.")
    in_use = (value_id for value_id in field.choices.names if value_id not in field.choices.merged)
    value_id, label = _one("Value", field, in_use), st.text_input("New label" if has_codes else "New name")
    _save(stored, field, "Rename value", value_id is not None, lambda now: edits.renamed(now, value_id or 0, label))


def _merge(stored: StoredForm, field: Field) -> None:
    st.caption("Records with any of these show the value that stays. “Bring back” undoes it.")
    gone = _several("Values", field, [*field.choices.on_offer, *field.choices.retired])
    kept = _one("Into", field, field.choices.on_offer)
    is_complete = bool(gone) and kept is not None
    _save_form(stored, field, "Merge values", is_complete, lambda form: edits.merge(form, field.id, gone, kept or 0))


def _retire(stored: StoredForm, field: Field) -> None:
    st.caption("A retired value is no longer offered. Old records keep it.")
    chosen = _several("Values", field, field.choices.on_offer)
    _save(stored, field, "Retire values", bool(chosen), lambda now: edits.retired(now, chosen))


def _restore(stored: StoredForm, field: Field) -> None:
    chosen = _several("Retired or merged values", field, sorted(field.choices.retired | field.choices.merged.keys()))
    _save_form(stored, field, "Bring values back", bool(chosen), lambda form: edits.restored(form, field.id, chosen))


def _place(stored: StoredForm, field: Field) -> None:
    parent = stored.form.fields[field.choices.parent or 0]
    chosen = _several("These values", field, field.choices.on_offer)
    above = _several("are offered under (none: under any)", parent, parent.choices.on_offer)

    def placed(form: Form) -> Form:
        now = form.fields[field.id]
        under = edits.under_without_merges(now) | dict.fromkeys(chosen, frozenset(above))
        return edits.with_parent(form, field.id, now.choices.parent, {own: under[own] for own in under if under[own]})

    _save_form(stored, field, "Save what goes together", bool(chosen), placed)


def _save(stored: StoredForm, field: Field, button: str, is_complete: bool, change: Callable[[Field], Field]) -> None:
    _save_form(stored, field, button, is_complete, lambda form: form.with_field(change(form.fields[field.id])))


def _save_form(
    stored: StoredForm, field: Field, button: str, is_complete: bool, change: Callable[[Form], Form]
) -> None:
    if st.form_submit_button(button, type="primary"):
        _require(is_complete)
        forms.edit(frame.workspace(), stored.id, change)
        frame.done(f"The list of “{field.name}” is saved.")


def _require(is_complete: bool) -> None:
    if not is_complete:
        raise InputError("Nothing was changed. Give the values first.")


def _one(label: str, field: Field, value_ids: Iterable[int]) -> int | None:
    return st.selectbox(label, list(value_ids), None, field.choices.caption)


def _several(label: str, field: Field, value_ids: Iterable[int]) -> list[int]:
    return st.multiselect(label, list(value_ids), format_func=field.choices.caption)
