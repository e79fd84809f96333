"""Saved records, the queue, and records that look miscoded."""

import streamlit as st

from taskorder.ui import frame
from taskorder.ui.records import audit_list, bulk_review, queue_list, record_list
from taskorder.workspace import queue

form = frame.pick_form("Records")
views = {"Saved": record_list.show, "Queue": queue_list.show}
if queue.exists(frame.workspace(), form.id):
    views["Review in bulk"] = bulk_review.show
views["Likely mistakes"] = audit_list.show
for tab, show in zip(st.tabs(list(views), key="records-view", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            show(form)
