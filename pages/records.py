"""Saved records, the queue, records that look miscoded, and what has changed them."""

import streamlit as st

from taskorder.team.person import Role
from taskorder.ui import frame
from taskorder.ui.checks import second_answers
from taskorder.ui.records import audit_list, bulk_review, changeset_list, queue_list, record_list
from taskorder.workspace import queue
from taskorder.workspace.checks import rechecking

form = frame.pick_form("Records")
views = {"Saved": record_list.show, "Queue": queue_list.show}
if form.form.document_fields or queue.exists(frame.workspace(), form.id):  # a new tab would reset the open one
    views["Review in bulk"] = bulk_review.show
if frame.may(Role.ADMIN) or rechecking.are_used(frame.workspace(), form.id):
    views["Double-checks"] = second_answers.show
views |= {"Likely mistakes": audit_list.show, "Changes": changeset_list.show}
# Tabs forget their state on another page, so the last one is kept for the way back from a correction.
if "records-view" not in st.session_state and st.session_state.get("last-records-view") in views:
    st.session_state["records-view"] = st.session_state["last-records-view"]
tabs = st.tabs(list(views), key="records-view", on_change="rerun")
for tab, (title, show) in zip(tabs, views.items(), strict=True):
    if tab.open:
        st.session_state["last-records-view"] = title
        with tab:
            show(form)
