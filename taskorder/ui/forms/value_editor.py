"""A field's list: adding, renaming, merging and retiring its values."""

from collections.abc import Callable, Iterable

import pandas as pd
import streamlit as st

from taskorder.errors import InputError
from taskorder.forms import edits
from taskorder.forms.form import Field, Form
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
    actions |= {} if field.parent is None else {"Goes with": _place}
    with editor:
        action = st.segmented_control("Change", [*actions, _CODE_LIST], default="Add", required=True)
        with frame.attempt():
            if action == _CODE_LIST:
                code_list_editor.show(stored, field)
                return
            with st.form(f"{action}-{stored.id}-{field.id}-{hash((field.values, field.on_offer))}"):
                actions[action](stored, field)


def _table(stored: StoredForm, field: Field) -> None:
    uses = lists.uses(frame.workspace(), stored, field)
    states = dict.fromkeys(field.withheld, "heading") | dict.fromkeys(field.retired, "retired")
    states |= {old: f"merged into {field.caption(new)}" for old, new in field.merged.items()}
    table = pd.DataFrame(
        [[label, uses[at], states.get(at, "")] for at, label in enumerate(field.values)],
        columns=["Value", "Uses", "State"],
    )
    if field.code_list:
        table.insert(1, "Label", [field.code_list.labels.get(at, "") for at in range(len(table))])
    if field.former_names:
        former = pd.Series(list(field.former_names), list(field.former_names.values()))
        table["Formerly"] = former.groupby(level=0).agg(" | ".join).reindex(table.index, fill_value="")
    if field.parent is not None:
        parent = stored.form.fields[field.parent]
        table["Goes with"] = [
            " | ".join(parent.caption(each) for each in sorted(field.under[at])) if at in field.under else "any"
            for at in range(len(table))
        ]
    st.dataframe(
        table,
        hide_index=True,
        column_config={"Uses": st.column_config.Column(help=f"In the latest {lists.SAMPLE:,} records.")},
    )


def _add(stored: StoredForm, field: Field) -> None:
    labels = form_words.ask_values("New values", f"added-{stored.id}-{field.id}-{len(field.values)}")
    _save(stored, field, "Add values", bool(labels), lambda now: edits.with_new_values(now, labels))


def _rename(stored: StoredForm, field: Field) -> None:
    st.caption("Every record shows the new name.")
    value_id, label = _one("Value", field, [*field.on_offer, *field.retired]), st.text_input("New name")
    _save(stored, field, "Rename value", value_id is not None, lambda now: edits.renamed(now, value_id or 0, label))


def _merge(stored: StoredForm, field: Field) -> None:
    st.caption("Records with any of these show the value that stays. “Bring back” undoes it.")
    gone = _several("Values", field, [*field.on_offer, *field.retired])
    kept = _one("Into", field, field.on_offer)
    is_complete = bool(gone) and kept is not None
    _save_form(stored, field, "Merge values", is_complete, lambda form: edits.merge(form, field.id, gone, kept or 0))


def _retire(stored: StoredForm, field: Field) -> None:
    st.caption("A retired value is no longer offered. Old records keep it.")
    chosen = _several("Values", field, field.on_offer)
    _save(stored, field, "Retire values", bool(chosen), lambda now: edits.retired(now, chosen))


def _restore(stored: StoredForm, field: Field) -> None:
    chosen = _several("Retired or merged values", field, sorted(field.retired | field.merged.keys()))
    _save_form(stored, field, "Bring values back", bool(chosen), lambda form: edits.restored(form, field.id, chosen))


def _place(stored: StoredForm, field: Field) -> None:
    parent = stored.form.fields[field.parent or 0]
    chosen = _several("These values", field, field.on_offer)
    above = _several("are offered under (none: under any)", parent, parent.on_offer)

    def placed(form: Form) -> Form:
        now = form.fields[field.id]
        under = edits.under_without_merges(now) | dict.fromkeys(chosen, frozenset(above))
        return edits.with_parent(form, field.id, now.parent, {own: under[own] for own in under if under[own]})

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
    return st.selectbox(label, list(value_ids), None, field.caption)


def _several(label: str, field: Field, value_ids: Iterable[int]) -> list[int]:
    return st.multiselect(label, list(value_ids), format_func=field.caption)
