"""Saved records, newest first, and their downloads."""

import math

import streamlit as st

from taskorder.ui import frame, record_table
from taskorder.workspace import open_workspace, records

PAGE_SIZE = 100
SCOPES = {"Entered here": records.ENTERED, "All records": records.EVERY}

workspace = open_workspace()
form = frame.pick_form("Records")
counts = {scope: records.count(workspace, form.id, origins) for scope, origins in SCOPES.items()}

with st.container(horizontal=True, vertical_alignment="center"):
    scope = st.segmented_control(
        "Which records",
        list(SCOPES),
        default="Entered here" if counts["Entered here"] else "All records",
        format_func=lambda scope: f"{scope} ({counts[scope]:,})",
        required=True,
        label_visibility="collapsed",
    )
    st.space("stretch")
    if counts[scope]:
        record_table.downloads(form, SCOPES[scope])

if not counts[scope]:
    st.info("No record has been entered in this form yet. Records that you save on the Fill page appear here.")
    st.stop()

table, pages = st.container(), math.ceil(counts[scope] / PAGE_SIZE)
page = st.pagination(pages, key=f"page-{form.id}-{scope}") if pages > 1 else 1
with table:
    record_table.show(records.newest(workspace, form.id, SCOPES[scope], (page - 1) * PAGE_SIZE, PAGE_SIZE))
    st.caption("Newest first. A blank is the answer “none”, and — marks a field that was not answered.")
