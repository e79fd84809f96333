"""One record at a time, in the learned order."""

import streamlit as st

from taskorder.ui import fill, frame, waiting

form = frame.pick_form("Fill a record")
with st.container():  # always there, so that the form keeps its place and what is typed in it
    is_learning = waiting.show_first_training(form, "You can type meanwhile, and suggestions follow.")
fill.show(form, is_learning)
