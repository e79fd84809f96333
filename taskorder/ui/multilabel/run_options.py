"""Choosing what the multi-label experiment runs on, and saying what a kept result ran on."""

import streamlit as st

from taskorder.ui import findings, frame
from taskorder.workspace import records
from taskorder.workspace.analysis import kept, multilabel
from taskorder.workspace.analysis.kept import Analysis
from taskorder.workspace.analysis.multilabel import QUICK_RECORDS, MultilabelResult
from taskorder.workspace.forms import StoredForm


def pick_experiment(stored: StoredForm) -> Analysis:
    workspace = frame.workspace()
    labels = _pick_label_fields(stored)
    quick = multilabel.experiment(stored.id, labels, quick=True)
    if (count := records.count(workspace, stored.id, records.BY_PEOPLE)) <= QUICK_RECORDS:
        return quick
    whole = multilabel.experiment(stored.id, labels, quick=False)
    standing = kept.find(workspace, whole)
    usual = "all" if standing.is_running or standing.result else "quick"
    names = {"quick": f"Quick: {QUICK_RECORDS:,} records", "all": f"All {count:,}"}
    return whole if findings.linked_choice("Records", names, usual) == "all" else quick


def _pick_label_fields(stored: StoredForm) -> list[int]:
    form = stored.form
    linked = findings.recall("labels", "").split(",")
    current = [field.id for field in form.choice_fields if str(field.id) in linked]
    current = current or multilabel.usual_labels(frame.workspace(), stored)
    title = f"Predicting {len(current)} {'field' if len(current) == 1 else 'fields'}"
    with st.popover(title), st.form(f"labels-{stored.id}", border=False):
        picked = st.multiselect(
            "Predict the values of these fields",
            [field.name for field in form.choice_fields],
            [form.fields[field_id].name for field_id in current],
        )
        if st.form_submit_button("Use these fields", type="primary"):
            if picked:
                findings.remember("labels", ",".join(str(form.field(name).id) for name in picked))
                st.rerun()
            st.warning("Pick at least one field.")
    return current


def show_records_used(result: MultilabelResult) -> None:
    used = "all of" if result.records_used == result.records_then else f"{result.records_used:,} of"
    st.caption(f"This result used {used} the {result.records_then:,} records that the form had.")
    for note in result.report.notes:
        st.text(note)
