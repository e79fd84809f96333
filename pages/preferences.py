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

METRICS = {metric.key: metric for metric in (*ADDITIVE, Metric.MICRO_F1, Metric.MACRO_F1)}
MEASURES = {key: metric.meaning.capitalize() for key, metric in METRICS.items()} | {
    "entropy": "How much doubt an answer leaves, with no model"
}
CELLS = {"net": "Which way round is better", "raw": "The score with the row first"}
SORTINGS = {"form": "The form's order", "file": "Original column order"}
TRIALS = {"usual": "Quickly", "more": "Five times as thoroughly"}

stored = frame.pick_form("Preferences")
waiting.until_trained(stored)
workspace = frame.workspace()
form = stored.form
evidence = preferences.evidence(workspace, stored)
if len(rules.asked(form, stored.order)) < 2:
    st.info("Only one field of this form has suggestions, so there is nothing to put in order.")
    st.stop()

opening = st.container()
st.write(
    "Which of two fields should the form ask first? An answer helps it to suggest the later ones, so one way round "
    "can leave less work than the other. Each cell compares asking the **row's** field first with asking the "
    "**column's** first. Point at a cell to read it in words."
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    technically = f"In turn, these are {', '.join(METRICS.values())} and conditional entropy."
    metric = METRICS.get(
        findings.linked_widget(partial(st.selectbox, help=technically, width=380), "Measured by", "measure", MEASURES)
    )
    in_the_paper = "The first is the difference between the two ways round. The paper calls it Ω′, and the second Ω."
    net = findings.linked_widget(partial(findings.BUTTONS, help=in_the_paper), "Cells show", "cells", CELLS) == "net"
    as_asked = findings.linked_widget(findings.BUTTONS, "Sort by", "sort", SORTINGS) == "form"
    how_many = partial(findings.BUTTONS, disabled=metric is None, help="Trying more orders leaves less to chance.")
    thorough = findings.linked_widget(how_many, "Estimate", "trials", TRIALS) == "more"

if metric is None:
    found = evidence.entropies.preferences
else:
    ensure = partial(preferences.ensure, workspace, stored, thorough)
    found = preferences.from_json(waiting.until_done(ensure, "Trying random orders on past records."))[metric]
matrix = Matrix(form, found, metric, rules.to_positions(form, stored.order), net)
with opening:
    findings.headline(matrix.finding())

in_turn = matrix.asked if as_asked else sorted(matrix.asked, key=lambda position: form.step_fields[position].id)
heatmap.show(matrix, heatmap.pick_fields(matrix, in_turn), pairs.picked(matrix), pairs.pick)
with st.container(horizontal=True, vertical_alignment="center"):
    colours = "Blue: ask the row first. Orange: ask the column first." if net else "Darker is better."
    colours += " One point is the step from, say, 50% to 51%." * bool(net and metric)
    source = "By this measure, the more varied field of a pair always comes first."
    if metric:
        source = preferences.setting(workspace, stored, evidence)
    st.caption(
        f"{colours} A pale cell with a dot may be only chance. **×** marks a pair that the form asks the other way "
        f"round, and its cell says why. {source}"
    )
    measure = f"{metric or 'entropy'} {'net gain' if net else 'raw score'}"
    download_table("Download CSV", matrix.table(in_turn), f"{form.name} preferences {measure}.csv")

st.subheader("How two fields go together", anchor=False)
pairs.show(matrix, evidence.sample)
