"""The form's order, what rules and moves cost, and the other ways to order."""

from functools import partial

import streamlit as st

from taskorder.ordering import rules
from taskorder.ui import findings, frame, waiting
from taskorder.ui.order import matrix_upload, method_table, planner
from taskorder.workspace.analysis import preferences

TABS = {"plan": "The form's order", "methods": "Methods side by side", "matrix": "Order a table of your own"}

stored = frame.pick_form("Order")
planner.show_finding(stored)
st.session_state["order-view"] = TABS.get(findings.recall("tab", "plan"), TABS["plan"])
by_title = {title: name for name, title in TABS.items()}
plan, methods, matrix = st.tabs(
    list(by_title),
    key="order-view",
    on_change=lambda: findings.remember("tab", by_title[st.session_state["order-view"]]),
)

if matrix.open:
    with matrix:
        matrix_upload.show()
    st.stop()

with plan if plan.open else methods:
    waiting.until_trained(stored)
    evidence = preferences.evidence(frame.workspace(), stored)
    if not rules.asked(stored.form, stored.order):
        st.info("No field of this form is asked with suggestions, so there is nothing to put in order.")
        st.stop()
    ensure = partial(preferences.ensure, frame.workspace(), stored, False)
    found = preferences.from_json(waiting.until_done(ensure, "Trying random orders on past records."))
    (planner if plan.open else method_table).show(stored, evidence, found)
