"""Saved records, the queue, and records that look miscoded."""

import streamlit as st

from taskorder.ui import frame
from taskorder.ui.records import audit_list, queue_list, record_list

VIEWS = {"Saved": record_list.show, "Queue": queue_list.show, "Likely mistakes": audit_list.show}

form = frame.pick_form("Records")
for tab, show in zip(st.tabs(list(VIEWS), key="records-view", on_change="rerun"), VIEWS.values(), strict=True):
    if tab.open:
        with tab:
            show(form)
