"""The Ω heatmap: for each pair of fields, which is better asked first."""

from functools import partial

import streamlit as st

from taskorder.ordering import rules
from taskorder.scoring.metrics import ADDITIVE, Metric
from taskorder.ui import findings, frame, waiting
from taskorder.ui.downloads import download_table
from taskorder.ui.preferences import heatmap, pairs
from taskorder.ui.preferences.matrix import Matrix
from taskorder.workspace.analysis import preferences

ENTROPY = "Conditional entropy: from the records alone, with no model"
MEASURES: dict[str, Metric | None] = {
    f"{metric}: {metric.meaning}": metric for metric in (*ADDITIVE, Metric.MICRO_F1, Metric.MACRO_F1)
} | {ENTROPY: None}
NET, RAW = "Net gain Ω′", "Raw score Ω"
AS_ASKED, AS_IN_FILE = "The form's order", "File's order"

stored = frame.pick_form("Preferences")
waiting.until_trained(stored)
workspace = frame.workspace()
form = stored.form
evidence = preferences.evidence(workspace, stored)
if len(form.step_fields) < 2:
    st.info("Only one field of this form has suggestions, so there is nothing to put in order.")
    st.stop()

opening = st.container()
st.write(
    "An answer helps to suggest the ones after it, so it matters which of two fields comes first. "
    "Each cell says how much it helps to ask the **row's** field before the **column's**."
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    either = partial(st.segmented_control, required=True, persist_state="session")
    metric = MEASURES[st.selectbox("Measured by", MEASURES, key="measure", persist_state="session")]
    net = either("Show", [NET, RAW], default=NET, key="net") == NET
    as_asked = either("Sort by", [AS_ASKED, AS_IN_FILE], default=AS_ASKED, key="sorting") == AS_ASKED
    thorough = st.toggle(
        "More trials",
        key=f"thorough-{stored.id}",
        disabled=metric is None,
        help="Five times as many random orders: less noise.",
        persist_state="session",
    )

if metric is None:
    found = evidence.entropies.preferences
else:
    ensure = partial(preferences.ensure, workspace, stored, thorough)
    found = preferences.from_json(waiting.until_done(ensure, "Trying random orders on held-out records."))[metric]
matrix = Matrix(form, found, metric, rules.to_positions(form, stored.order), net)
with opening:
    findings.headline(matrix.finding())

in_turn = matrix.order if as_asked else sorted(matrix.order, key=lambda position: form.step_fields[position].id)
heatmap.show(matrix, heatmap.pick_fields(matrix, in_turn), pairs.picked(matrix), pairs.pick)
with st.container(horizontal=True, vertical_alignment="center"):
    colours = "Blue: ask the row first. Orange: ask the column first." if net else "Darker is better."
    source = "By this measure, the more varied field of a pair always comes first."
    if metric:
        source = preferences.setting(workspace, stored, evidence)
    st.caption(
        f"{colours} A pale cell with a dot may be only noise. **×** marks a preference that the form's order "
        f"overrules, and its cell says why. {source}"
    )
    measure = f"{metric or 'entropy'} {'net gain' if net else 'raw score'}"
    download_table("Download CSV", matrix.table(in_turn), f"{form.name} preferences {measure}.csv")

st.subheader("How two fields go together", anchor=False)
pairs.show(matrix, evidence.sample)
