"""Solving a matrix that someone uploads."""

import numpy as np
import pandas as pd
import streamlit as st

from taskorder.ui import frame
from taskorder.ui.downloads import download_table
from taskorder.ui.order import arc_diagram
from taskorder.workspace.analysis import matrices

_MOST_DRAWN = 80


def show() -> None:
    st.write(
        "Rank anything from pairwise preferences. Upload a square table in which each cell is the benefit of placing "
        "the row before the column: CSV with or without names, or LOLIB's format, "
        f"with up to {matrices.MAX_ITEMS} items."
    )
    upload = st.file_uploader("Matrix", max_upload_size=20)
    seconds = st.select_slider("Time limit in seconds", [1, 2, 5, 10, 30, 60], 5, width=320)
    if upload is None:
        return
    with st.spinner("Solving"):
        matrix, solution = matrices.solve_file(frame.workspace(), upload.getvalue(), upload.name, seconds)
    arc_diagram.show_proof(solution)
    names, weights = (
        [matrix.names[row] for row in solution.order],
        matrix.weights[np.ix_(solution.order, solution.order)],
    )
    table = pd.DataFrame({"position": range(1, len(names) + 1), "item": names})
    download_table("Download the order", table, "order.csv")
    if len(names) <= _MOST_DRAWN:
        with st.container(width=400 + 20 * len(names)):  # or a few items get long, flat arcs
            arc_diagram.show(names, weights - weights.T, np.ones(weights.shape, bool))
    else:
        st.dataframe(table, hide_index=True)
