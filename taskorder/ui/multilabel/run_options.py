"""Choosing what the multi-label experiment runs on, and saying what a kept result ran on."""

from dataclasses import replace

import streamlit as st

from taskorder.multilabel.datasets.dataset import usual_label_fields
from taskorder.ui import frame
from taskorder.workspace import records
from taskorder.workspace.analysis import multilabel
from taskorder.workspace.analysis.multilabel import QUICK_RECORDS, MultilabelResult, Scope
from taskorder.workspace.forms import StoredForm


def pick_scope(stored: StoredForm) -> Scope:
    workspace = frame.workspace()
    quick = Scope(stored.id, _pick_label_fields(stored), quick=True)
    if (count := records.count(workspace, stored.id, records.EVERY)) <= QUICK_RECORDS:
        return quick
    whole = replace(quick, quick=False)
    if whole.key not in st.session_state:
        st.session_state[whole.key] = "all" if multilabel.is_running_or_kept(workspace, whole) else "quick"
    names = {"quick": f"Quick: {QUICK_RECORDS:,} records", "all": f"All {count:,}"}
    size = st.segmented_control(
        "Records",
        list(names),
        format_func=names.__getitem__,
        key=whole.key,
        required=True,
        label_visibility="collapsed",
    )
    return whole if size == "all" else quick


def _pick_label_fields(stored: StoredForm) -> tuple[int, ...]:
    """The choice lives in the URL, so that a reload finds the same result."""
    form, linked = stored.form, st.query_params.get("labels", "").split(",")
    current = [field for field in form.choice_fields if str(field.id) in linked] or usual_label_fields(form)
    title = f"Labels: {len(current)} {'field' if len(current) == 1 else 'fields'}"
    with st.popover(title), st.form(f"labels-{stored.id}", border=False):
        picked = st.multiselect(
            "Predict the values of these fields",
            [field.name for field in form.choice_fields],
            [field.name for field in current],
        )
        if st.form_submit_button("Use these fields", type="primary"):
            if picked:
                st.query_params["labels"] = ",".join(str(form.field(name).id) for name in picked)
                st.rerun()
            st.warning("Pick at least one field.")
    return tuple(field.id for field in current)


def show_records_used(stored: StoredForm, kept: MultilabelResult) -> None:
    added = records.count(frame.workspace(), stored.id, records.EVERY) - kept.records_then
    used = "all of" if kept.records_used == kept.records_then else f"{kept.records_used:,} of"
    since = f" The form has gained {added:,} since; run again to include them." if added > 0 else ""
    st.caption(f"This result used {used} the form's {kept.records_then:,} records.{since}")
    for note in kept.report.notes:
        st.text(note)
