"""Is it worth it? The effort saved on held-out records and in real use, and the paper's comparison of orders."""

import streamlit as st

from taskorder.ui import findings, frame
from taskorder.ui.effort import views

VIEWS = {
    "saving": ("The saving", views.saving),
    "orders": ("Orders compared", views.orders),
    "use": ("In real use", views.real_use),
}

form = frame.pick_form("Effort")
with st.container(horizontal=True, vertical_alignment="center"):
    view = findings.linked_choice("View", {key: title for key, (title, _) in VIEWS.items()})
    st.space("stretch")
    views.offer_document(form)
VIEWS[view][1](form)
