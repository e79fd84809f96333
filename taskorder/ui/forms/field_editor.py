"""How each field is asked, and which lists depend on others."""

import dataclasses
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from taskorder.forms import edits
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field, Need, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.ui import frame
from taskorder.ui.confirming import confirmed
from taskorder.ui.forms import form_words, logic_editor
from taskorder.workspace import field_edits, forms, lists
from taskorder.workspace.forms import StoredForm

_NEEDS = {
    Need.OPTIONAL: "Optional",
    Need.REQUIRED: "Required",
    Need.REQUIRED_IF_APPLICABLE: "Required, or “not applicable”",
}
_PRESENCES = {
    Presence.ASKED: "Asked",
    Presence.CONTEXT: "Shown as context only",
    Presence.HIDDEN: "Hidden",
    Presence.RETIRED: "Retired",
}


def show(stored: StoredForm) -> None:
    form = stored.form
    _proposals(stored)
    logic_editor.show_proposals(stored)
    overview, editor = st.columns([4, 3], gap="large")
    with overview:
        st.dataframe(
            pd.DataFrame(_summary(form, field) for field in form.fields),
            hide_index=True,
            height=min(35 * len(form.fields) + 38, 563),
        )
        _add(stored)
    with editor:
        field = form_words.ask_field("Field to change", form.fields, f"edited-{stored.id}")
        _edit(stored, field)
        logic_editor.show(stored, field)


def _summary(form: Form, field: Field) -> dict[str, str]:
    parent = "" if field.choices.parent is None else form.fields[field.choices.parent].name
    marks = {_NEEDS[field.need].lower(): field.need is not Need.OPTIONAL, "closed list": field.choices.closed}
    marks |= {"carried over": field.carry_over, "asked last": field.asked_last, f"depends on {parent}": bool(parent)}
    marks |= {_PRESENCES[field.presence].lower(): field.presence is not Presence.ASKED}
    marks |= {
        "conditional": bool(field.logic.condition),
        "checked": bool(field.logic.checks),
        "note": field.logic.is_note,
    }
    return {"Field": field.name, "Kind": form_words.KINDS[field.kind], "Settings": ", ".join(filter(marks.get, marks))}


def _proposals(stored: StoredForm) -> None:
    fields = stored.form.fields
    for proposal in lists.proposals(frame.workspace(), stored):
        parent, child = fields[proposal.parent].name, fields[proposal.child].name
        with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
            st.text(
                f"“{child}” seems to depend on “{parent}”: in {proposal.purity:.0%} of the records its value stands "
                "with "
                f"its usual one. The form can ask “{parent}” first, and then offer only the values that go with it.",
                width="stretch",
            )
            question = f"Make “{child}” depend on “{parent}”?"
            subject = (stored.id, proposal.child, proposal.parent)
            wanted = confirmed("Make it depend", question, subject, yes="Yes, it depends")
        with frame.attempt():
            if wanted:
                field_edits.set_parent(frame.workspace(), stored.id, proposal.child, proposal.parent)
                frame.done(f"“{child}” now depends on “{parent}”. Under Values you can correct what goes with what.")


def _edit(stored: StoredForm, field: Field) -> None:
    others = {each.id: each.name for each in stored.form.choice_fields if each.id != field.id}
    kinds = list(Kind)
    with st.form(f"field-{stored.id}-{field.id}"):
        label = st.text_input("Label", field.label, help="Shown in place of the name. Exports keep the name.")
        help_text = st.text_input("Help", field.help, help="Shown under the label on the Fill page.")
        left, right = st.columns(2)
        kind = left.selectbox("Kind", kinds, kinds.index(field.kind), form_words.KINDS.__getitem__)
        need = right.selectbox("An answer is", _NEEDS, list(_NEEDS).index(field.need), _NEEDS.__getitem__)
        presence = st.selectbox(
            "On the Fill page it is",
            _PRESENCES,
            list(_PRESENCES).index(field.presence),
            _PRESENCES.__getitem__,
            help="A field that is not asked still guides suggestions where a file gives it, unless it is retired.",
        )
        changed = replace(field, label=label.strip(), help=help_text.strip(), need=need, presence=presence)
        if field.is_choice:
            position = list(others).index(field.choices.parent) if field.choices.parent in others else None
            parent = left.selectbox(
                "Depends on",
                [None, *others],
                0 if position is None else position + 1,
                lambda at: "Nothing" if at is None else others[at],
            )
            weight = right.number_input(
                "Weight",
                min(field.weight, 0.01),
                None,
                float(field.weight),
                0.5,
                help="How much its effort counts when orders are compared.",
            )
            changed = replace(changed, weight=weight).with_choices(
                parent=parent, closed=st.checkbox("Closed list: people cannot add values", field.choices.closed)
            )
            if field.choices.code_list.parents:
                changed = changed.with_choices(
                    lowest_only=st.checkbox("Only codes of the lowest level", field.choices.lowest_only)
                )
        else:
            changed = replace(
                changed,
                asked_last=st.checkbox("Written afterwards: asked last, and not learned from", field.asked_last),
            )
        changed = replace(changed, carry_over=st.checkbox("Start from the person's previous record", field.carry_over))
        wanted = st.form_submit_button("Save field", type="primary")
    with frame.attempt():
        if wanted:
            wished = replace(changed, kind=kind)
            field_edits.save(frame.workspace(), stored.id, field.id, lambda now: _with_changes(now, field, wished))
            frame.done(f"“{field.name}” is saved.")


def _with_changes(now: Field, seen: Field, wished: Field) -> Field:
    """Apply only what the person changed, so that a colleague's edit of the same field stays."""

    def changes(old: Field | Choices, new: Field | Choices) -> dict[str, Any]:
        names = (attribute.name for attribute in dataclasses.fields(old))
        return {name: getattr(new, name) for name in names if getattr(new, name) != getattr(old, name)}

    own = changes(seen, wished)
    own.pop("choices", None)
    return replace(now, **own).with_choices(**changes(seen.choices, wished.choices))


def _add(stored: StoredForm) -> None:
    with st.expander("Add a field"):
        name = st.text_input("Name", key=f"new-field-{len(stored.form.fields)}")
        kind = st.selectbox(
            "Kind of the new field",
            [each for each in Kind if each is not Kind.IGNORED],
            1,
            form_words.KINDS.__getitem__,
        )
        labels = (
            form_words.ask_values("Values", f"new-values-{len(stored.form.fields)}")
            if kind in (Kind.SINGLE, Kind.MULTI)
            else []
        )
        with frame.attempt():
            if st.button("Add field"):
                forms.edit(frame.workspace(), stored.id, lambda form: edits.add_field(form, name, kind, labels))
                frame.done(f"“{name.strip()}” is added. Earlier records have it as not answered.")
