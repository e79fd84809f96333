"""Solving a matrix that someone uploads."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from taskorder.ordering.solution import MAX_ITEMS
from taskorder.ui import findings, frame
from taskorder.ui.downloads import download_table
from taskorder.ui.order import arc_diagram
from taskorder.workspace.analysis import matrices

_MOST_DRAWN = 80
_TICKET = "upload"
_LIMITS = {str(seconds): str(seconds) for seconds in (1, 2, 5, 10, 30, 60)}


def show() -> None:
    st.write(
        "Rank anything from pairwise preferences. Upload a square table in which each cell is the benefit of placing "
        "the row before the column: CSV or a workbook, with or without names, or LOLIB's format, "
        f"with up to {MAX_ITEMS} items."
    )
    st.file_uploader("Matrix", max_upload_size=20, key="matrix", on_change=_keep_upload)
    slider = partial(st.select_slider, width=320)
    seconds = int(findings.linked_widget(slider, "Time limit in seconds", "limit", _LIMITS, "5"))
    if not (ticket := findings.recall(_TICKET, "")):
        return
    content, name = matrices.held(frame.workspace(), ticket)
    st.text(f"The order for {name}")
    with st.spinner("Solving"):
        matrix, solution = matrices.solve_file(frame.workspace(), content, name, seconds)
    st.text(matrix.summary)
    for note in matrix.notes:
        frame.notice(note)
    arc_diagram.show_proof(solution)
    names = [matrix.names[row] if matrix.is_named else f"Row {row + 1}" for row in solution.order]
    weights = matrix.weights[np.ix_(solution.order, solution.order)]
    table = pd.DataFrame({"position": range(1, len(names) + 1), "item": names})
    download_table("Download the order", table, "order.csv")
    if len(names) <= _MOST_DRAWN:
        with st.container(width=400 + 20 * len(names)):  # or a few items get long, flat arcs
            arc_diagram.show(names, weights - weights.T, np.ones(weights.shape, bool))
    else:
        st.dataframe(table, hide_index=True)


def _keep_upload() -> None:
    """The widget forgets its file when the tab is left or the page is reloaded."""
    upload = st.session_state["matrix"]
    findings.remember(_TICKET, matrices.hold(frame.workspace(), upload.getvalue(), upload.name) if upload else "")
