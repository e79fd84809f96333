"""One record, or text typed in: each label's probability, and why a set of that size wins."""

import textwrap
from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from taskorder.runtime.arrays import Floats, Ints
from taskorder.suggesting.f_optimal import best_counts, expected_f
from taskorder.ui import charts
from taskorder.workspace.analysis.multilabel import MultilabelResult

_TEST_RECORD, _OWN_TEXT = "A test record", "Your own text"
_FEWEST_SHOWN, _RUNNERS_UP = 10, 4


@st.fragment
def show(kept: MultilabelResult) -> None:
    sources = [_TEST_RECORD, _OWN_TEXT] if kept.tagger else [_TEST_RECORD]
    source = st.segmented_control("Try", sources, default=_TEST_RECORD, required=True, label_visibility="collapsed")
    if source == _TEST_RECORD:
        names = [f"{n}. {' '.join(each.text.split())[:120] or 'Record'}" for n, each in enumerate(kept.examples, 1)]
        example = kept.examples[names.index(st.selectbox("Test record", names, label_visibility="collapsed"))]
        if len(example.text) > 120:
            st.text(textwrap.shorten(example.text, 1000, placeholder="…"))
        _explain(kept, np.array(example.probabilities), example.true_labels)
    elif not (text := st.text_input("Text to label", placeholder="Type a record's text, and press Enter")).strip():
        return
    elif (probabilities := kept.probabilities(text)) is None:
        st.info("None of these words is in the training records. Try words like those of the test records.")
    else:
        _explain(kept, probabilities, None)


def _explain(kept: MultilabelResult, probabilities: Floats, true_labels: Sequence[int] | None) -> None:
    parameters = kept.report.step(kept.report.chosen).parameters
    fewest = int(parameters["at_least_one"])
    count = int(best_counts(probabilities[None], fewest=fewest)[0])
    shown = np.argsort(-probabilities, kind="stable")[: max(_FEWEST_SHOWN, count + _RUNNERS_UP)]
    st.text(f"The set that wins: {_listed(kept, shown[:count].tolist())}")
    if true_labels is not None:
        st.text(f"The record's own labels: {_listed(kept, true_labels)}")
    height = 90 + 25 * max(len(shown), _FEWEST_SHOWN)
    left, right = st.columns(2, gap="large")
    with left:
        st.caption("How likely each label is.")
        charts.show(_probability_bars(kept.labels, probabilities, shown, count), height)
    with right:
        st.caption("The F1 to expect from picking the likeliest labels. The peak wins.")
        charts.show(_expectation(expected_f(probabilities[None], most=len(shown))[0], fewest, count), height)
    if "decision" in parameters:
        st.caption("This treats labels as independent. The chosen method has another rule, so its set may differ.")


def _listed(kept: MultilabelResult, labels: Sequence[int]) -> str:
    return "  |  ".join(kept.labels[label] for label in labels) or "no label"


def _probability_bars(labels: Sequence[str], probabilities: Floats, shown: Ints, count: int) -> go.Figure:
    figure, positions = go.Figure(), np.arange(len(shown))
    for name, colour, part in (("Picked", charts.BLUE, slice(count)), ("Left out", charts.GREY, slice(count, None))):
        figure.add_bar(
            x=probabilities[shown[part]],
            y=positions[part],
            hovertext=[charts.wrapped(labels[label]) for label in shown[part]],
            hovertemplate="%{hovertext}<br>%{x:.1%}<extra></extra>",
            orientation="h",
            marker_color=colour,
            name=name,
        )
    names = [charts.plain(labels[label], most=28) for label in shown]
    figure.update_yaxes(tickvals=positions, ticktext=names, autorange="reversed", zeroline=False)
    return figure.update_xaxes(title="Probability", tickformat=".0%", range=[0, 1]).update_layout(barmode="overlay")


def _expectation(expected: Floats, fewest: int, count: int) -> go.Figure:
    figure = go.Figure()
    figure.add_scatter(x=np.arange(fewest, len(expected)), y=expected[fewest:], mode="lines+markers")
    figure.add_scatter(x=[count], y=[expected[count]], mode="markers", marker={"color": charts.BLUE, "size": 14})
    figure.data[0].update(line_color=charts.GREY)
    figure.update_traces(showlegend=False, hovertemplate="Labels: %{x}<br>Expected F1 %{y:.3f}<extra></extra>")
    figure.update_xaxes(title="Labels picked", dtick=1 + len(expected) // 15)
    return figure.update_yaxes(title="Expected F1", rangemode="tozero")
