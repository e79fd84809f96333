"""Making forms, and everything that a lead decides about one."""

import streamlit as st

from taskorder.ui import frame
from taskorder.ui.forms import (
    accounts,
    field_editor,
    form_list,
    model_versions,
    settings_editor,
    source_files,
    value_editor,
)

VIEWS = {
    "All forms": form_list.show,
    "Fields": field_editor.show,
    "Values": value_editor.show,
    "Files": source_files.show,
    model_versions.TAB: model_versions.show,
    "Settings": settings_editor.show,
    "People": accounts.show,
}

form = frame.pick_form("Forms")
if model_versions.OPEN_NEXT in st.session_state:
    st.session_state["forms-view"] = st.session_state.pop(model_versions.OPEN_NEXT)
for tab, show in zip(st.tabs(list(VIEWS), key="forms-view", on_change="rerun"), VIEWS.values(), strict=True):
    if tab.open:
        with tab:
            show(form)
