"""How a form's queue stands, and its parked records."""

import pandas as pd
import streamlit as st

from taskorder.forms.form import Form
from taskorder.ui import frame
from taskorder.ui.records import queue_coding, record_details
from taskorder.workspace import queue
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.queue import Item, Standing

_MOST_LISTED = 100


def show(form: StoredForm) -> None:
    workspace = frame.workspace()
    st.write(
        "The queue holds partly filled records. The Fill page hands each to one person, and asks only for its "
        "blanks. A lead adds them on the Forms page, under Files."
    )
    for column, standing in zip(st.columns(len(Standing)), Standing, strict=True):
        column.metric(standing.capitalize(), f"{queue.count(workspace, form.id, standing):,}", border=True)
    queue_coding.show(form)
    if parked := queue.oldest(workspace, form.id, Standing.PARKED, _MOST_LISTED):
        st.subheader("Parked", anchor=False)
    for item in parked:
        with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
            st.text(f"{_text(form.form, item)}\n{item.holder or 'Note'}: {item.note}", width="stretch")
            if st.button("Put back", f"put-back-{item.id}"):
                queue.put_back(workspace, item)
                frame.done("The record is back in the queue, with its answers so far.")
    if claimed := queue.oldest(workspace, form.id, Standing.CLAIMED, _MOST_LISTED):
        st.subheader("In work", anchor=False)
        rows = [
            {"Record": _text(form.form, item), "Who": item.holder or "", "until": item.claimed_until}
            for item in claimed
        ]
        st.dataframe(
            pd.DataFrame(rows), hide_index=True, column_config={"until": record_details.moment_column("Held until")}
        )


def _text(form: Form, item: Item) -> str:
    texts = (
        given
        for field, given in zip(form.fields, item.given, strict=False)
        if field.is_typed and isinstance(given, str)
    )
    return " · ".join(texts)[:300] or f"Number {item.id} of the queue"
