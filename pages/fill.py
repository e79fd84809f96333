"""One record at a time, in the learned order."""

import streamlit as st

from taskorder.ui import fill, frame, waiting
from taskorder.workspace import learning

MEANWHILE = "You can type meanwhile, and suggestions follow."

form = frame.pick_form("Fill a record")
with st.container():  # always there, so that the form keeps its place and what is typed in it
    is_learning = form.row.model_id is None and waiting.show_first_training(form, MEANWHILE)
fill.show(form, is_learning)
learning.keep_up(frame.workspace(), form.id)  # last, so that the browser loads the form while this opens the model
