"""The order that the preferences lead to, what rules cost, and the other ways to order."""

from functools import partial

import streamlit as st

from taskorder.ui import frame, waiting
from taskorder.ui.order import matrix_upload, method_table, planner
from taskorder.workspace.analysis import preferences

stored = frame.pick_form("Order")
plan, methods, matrix = st.tabs(
    ["Best order", "Methods side by side", "Solve a matrix"], key="order-view", on_change="rerun"
)

if matrix.open:
    with matrix:
        matrix_upload.show()
    st.stop()

with plan if plan.open else methods:
    waiting.until_trained(stored)
    evidence = preferences.evidence(frame.workspace(), stored)
    ensure = partial(preferences.ensure, frame.workspace(), stored, False)
    found = preferences.from_json(waiting.until_done(ensure, "Trying random orders on held-out records."))
    (planner if plan.open else method_table).show(stored, evidence, found)
