"""All forms side by side, and the ways to make another."""

from itertools import count

import pandas as pd
import streamlit as st

from taskorder.forms import edits
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.team.job import State
from taskorder.ui import frame
from taskorder.ui.effort import saving_figure
from taskorder.ui.forms import form_words, import_preview, model_versions
from taskorder.workspace import forms, importing, learning, queue, records
from taskorder.workspace.forms import StoredForm

_FROM_FILE, _TYPED = "From past records", "From fields that I type"


def show(_: StoredForm) -> None:
    table = pd.DataFrame(map(_summary, forms.every(frame.workspace())))
    columns = {name: st.column_config.NumberColumn(format="localized") for name in ("Records", "In the queue")}
    st.dataframe(table, hide_index=True, column_config=columns)
    st.subheader("New form", anchor=False)
    if (
        st.segmented_control(
            "Start", [_FROM_FILE, _TYPED], default=_FROM_FILE, required=True, label_visibility="collapsed"
        )
        == _TYPED
    ):
        _from_fields()
    else:
        import_preview.show()


def _summary(stored: StoredForm) -> dict[str, object]:
    workspace = frame.workspace()
    job = learning.job_of(workspace, stored.id)
    is_learning = job is not None and job.state is State.RUNNING
    return {
        "Form": stored.form.name + " (demo)" * stored.is_demo,
        "Records": records.count(workspace, stored.id, records.EVERY),
        "Fields with a list": len(stored.form.choice_fields),
        "In the queue": queue.count(workspace, stored.id),
        saving_figure.MEASURED: saving_figure.in_brief(stored) + ", learning now" * is_learning,
    }


def _from_fields() -> None:
    st.write("It learns from each record that you save. To key in PDFs or photos, give one field the kind Document.")
    name, typed = st.text_input("Name of the form", width=400), []
    for number in count(1):
        title, kind_column, values = st.columns(3)
        field = title.text_input(f"Field {number}", placeholder="Name")
        kinds = [kind for kind in Kind if kind is not Kind.IGNORED]
        kind = kind_column.selectbox(f"Kind of field {number}", kinds, min(number - 1, 1), form_words.KINDS.__getitem__)
        with values:
            is_list = kind in (Kind.SINGLE, Kind.MULTI)
            typed.append(
                (field, kind, form_words.ask_values(f"Values of field {number}", f"typed-{number}") if is_list else [])
            )
        if number >= st.session_state.setdefault("typed-fields", 3):
            break
    with st.container(horizontal=True):
        if st.button("Another field", icon=":material/add:"):
            st.session_state["typed-fields"] += 1
            st.rerun()
        wanted = st.button("Make the form", type="primary")
    with frame.attempt():
        if wanted:
            form = Form(name.strip(), ())
            for field, kind, labels in typed:
                form = edits.add_field(form, field, kind, labels) if field.strip() or labels else form
            model_versions.go_to(importing.create_empty(frame.workspace(), form))
