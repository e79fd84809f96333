"""Making forms, and everything that a lead decides about one."""

import streamlit as st

from taskorder.ui import (
    form_fields,
    form_files,
    form_learning,
    form_list,
    form_settings,
    form_values,
    frame,
    people,
)

VIEWS = {
    "All forms": form_list.show,
    "Fields": form_fields.show,
    "Values": form_values.show,
    "Files": form_files.show,
    form_learning.TAB: form_learning.show,
    "Settings": form_settings.show,
    "People": people.show,
}

form = frame.pick_form("Forms")
if form_learning.OPEN_NEXT in st.session_state:
    st.session_state["forms-view"] = st.session_state.pop(form_learning.OPEN_NEXT)
for tab, show in zip(st.tabs(list(VIEWS), key="forms-view", on_change="rerun"), VIEWS.values(), strict=True):
    if tab.open:
        with tab:
            show(form)
