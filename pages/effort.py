"""Is it worth it? The effort saved on held-out records and in real use, and the paper's comparison of orders."""

import streamlit as st

from taskorder.ui import effort_views, frame

VIEWS = {
    "saving": ("The saving", effort_views.saving),
    "orders": ("Orders compared", effort_views.orders),
    "use": ("In real use", effort_views.real_use),
}

form = frame.pick_form("Effort")
with st.container(horizontal=True, vertical_alignment="center"):
    view = effort_views.linked_choice("View", {key: title for key, (title, _) in VIEWS.items()})
    st.space("stretch")
    effort_views.offer_document(form)
VIEWS[view][1](form)
