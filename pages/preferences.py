"""The Ω heatmap: for each pair of fields, which is better asked first."""

from functools import partial

import pandas as pd
import streamlit as st

from taskorder.scoring.metrics import ADDITIVE, Metric
from taskorder.ui import frame, waiting
from taskorder.ui.downloads import download_table
from taskorder.ui.preferences import heatmap
from taskorder.workspace.analysis import orders, preferences

ENTROPY = "Conditional entropy: from the records alone, with no model"
MEASURES: dict[str, Metric | None] = {
    f"{metric}: {metric.meaning}": metric for metric in (*ADDITIVE, Metric.MICRO_F1, Metric.MACRO_F1)
} | {ENTROPY: None}

stored = frame.pick_form("Preferences")
st.write(
    "An answer helps to suggest the ones after it, so it matters which of two fields comes first. "
    "Each cell says how much it helps to ask the **row's** field before the **column's**."
)
waiting.until_trained(stored)
workspace, form = frame.workspace(), stored.form
evidence = preferences.evidence(workspace, stored)
if len(form.choice_fields) < 2:
    st.info("This form has one list to pick from, so there is nothing to put in order.")
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    metric = MEASURES[st.selectbox("Measured by", MEASURES)]
    net = (
        st.segmented_control("Show", ["Net gain Ω′", "Raw score Ω"], default="Net gain Ω′", required=True)
        == "Net gain Ω′"
    )
    sorting = st.segmented_control("Sort by", ["Learned order", "File's order"], default="Learned order", required=True)
    thorough = st.toggle("More trials", disabled=metric is None, help="Five times as many random orders: less noise.")

if metric is None:
    found = evidence.entropies.preferences
else:
    ensure = partial(preferences.ensure, workspace, stored, thorough)
    found = preferences.from_json(waiting.until_done(ensure, "Trying random orders on held-out records."))[metric]
learned = orders.solve(workspace, form, found).order
shown = learned if sorting == "Learned order" else [field.id for field in form.choice_fields]
matrix = heatmap.Matrix(form, found, metric, learned)

clicked = heatmap.heatmap(matrix, shown, net)
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption(
        ("Blue: ask the row first. Orange: ask the column first. " if net else "Darker is better. ")
        + "A pale cell with a dot may be only noise. **×** marks a preference that the learned order overrules, "
        "because stronger ones pull the other way. "
        + (
            f"From {len(evidence.held_out):,} records that the model did not learn from."
            if metric
            else "By this measure, the more varied field of a pair always comes first."
        )
    )
    names = [field.name for field in form.choice_fields]
    cells = [[name, *row] for name, row in zip(names, (found.margins if net else found.omega).tolist(), strict=True)]
    download_table("Download CSV", pd.DataFrame(cells, columns=["", *names]), f"{form.name}-omega.csv")

st.subheader("How two fields go together", anchor=False)
fields, pair = form.choice_fields, clicked or matrix.strongest
with st.container(horizontal=True):
    first, second = (
        fields[
            st.selectbox(
                label, range(len(fields)), position, lambda at: fields[at].title, key=f"{label}{stored.id}{pair}"
            )
        ]
        for label, position in zip(("Given this field", "how is this one answered?"), pair, strict=True)
    )
heatmap.pairing(preferences.pairing(evidence.sample, first, second), first, second)
st.caption(
    "Click a cell above to pick its pair. The more the rows differ, the more the first field tells about the second."
)
