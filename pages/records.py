"""Saved records, the queue, and records that look miscoded."""

import streamlit as st

from taskorder.ui import frame, record_audit, record_list, record_queue

VIEWS = {"Saved": record_list.show, "Queue": record_queue.show, "Likely mistakes": record_audit.show}

form = frame.pick_form("Records")
for tab, show in zip(st.tabs(list(VIEWS), key="records-view", on_change="rerun"), VIEWS.values(), strict=True):
    if tab.open:
        with tab:
            show(form)
