"""One record, or text typed in: each label's probability, what the chosen method picks, and the F-optimal set."""

import textwrap
from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from taskorder.runtime.arrays import Floats, Ints
from taskorder.suggesting.f_optimal import best_counts, expected_f
from taskorder.ui import charts, findings, frame
from taskorder.workspace.analysis import multilabel
from taskorder.workspace.analysis.multilabel import MultilabelResult
from taskorder.workspace.forms import StoredForm

_SOURCES = {"record": "A test record", "text": "Your own text"}
_FEWEST_SHOWN = 10
_RUNNERS_UP = 4


@st.fragment
def show(stored: StoredForm, result: MultilabelResult) -> None:
    names = result.label_names(stored.form)
    if result.tagger and findings.linked_choice("Try", _SOURCES) == "text":
        _own_text(stored, result, names)
    else:
        _test_record(stored, result, names)


def _test_record(stored: StoredForm, result: MultilabelResult, names: list[str]) -> None:
    standing = multilabel.standing_examples(frame.workspace(), stored.id, result)
    examples = {f"#{each.record} {' '.join(text.split())[:120]}": (text, each) for text, each in standing}
    if not examples:
        st.info("These test records have been deleted. Run again to see others.")
        return
    key = f"example-{stored.id}"
    picked = st.selectbox("Test record", examples, key=key, label_visibility="collapsed", persist_state="session")
    text, example = examples[picked]
    if len(text) > 120:
        st.text(textwrap.shorten(text, 1000, placeholder="…"))
    st.text(f"The record's own labels: {_listed(names, example.true_labels)}")
    _explain(result, names, np.array(example.probabilities), example.picked)


def _own_text(stored: StoredForm, result: MultilabelResult, names: list[str]) -> None:
    hint = "Type a record's text, and press Enter"
    text = st.text_input("Text to label", placeholder=hint, key=f"own-text-{stored.id}", persist_state="session")
    if not text.strip():
        return
    if tagged := result.tag(text):
        _explain(result, names, *tagged)
    else:
        st.info("None of these words is in the training records. Try words like those of the test records.")


def _explain(result: MultilabelResult, names: list[str], probabilities: Floats, picked: list[int]) -> None:
    fewest = int(result.decision.at_least_one)
    count = int(best_counts(probabilities[None], fewest=fewest)[0])
    ranked = np.argsort(-probabilities, kind="stable")
    optimal = ranked[:count].tolist()
    st.text(f"The chosen method picks: {_listed(names, [label for label in ranked if label in picked])}")
    st.text(f"The best expected F1, if labels were independent: {_listed(names, optimal)}")
    shown = ranked[: max(_FEWEST_SHOWN, max(count, len(picked)) + _RUNNERS_UP)]
    height = 90 + 25 * max(len(shown), _FEWEST_SHOWN)
    left, right = st.columns(2, gap="large")
    with left:
        st.caption("How likely each label is.")
        charts.show(_probability_bars(names, probabilities, shown, picked), height)
    with right:
        st.caption("The F1 to expect from picking the likeliest labels, if they are independent.")
        charts.show(_expectation(expected_f(probabilities[None], most=len(shown))[0], fewest, count), height)


def _listed(names: list[str], labels: Sequence[int]) -> str:
    return "  |  ".join(names[label] for label in labels) or "no label"


def _probability_bars(labels: Sequence[str], probabilities: Floats, shown: Ints, picked: list[int]) -> go.Figure:
    figure = go.Figure()
    positions = np.arange(len(shown))
    is_picked = np.isin(shown, picked)
    for name, colour, part in (("Picked", charts.BLUE, is_picked), ("Left out", charts.GREY, ~is_picked)):
        figure.add_bar(
            x=probabilities[shown[part]],
            y=positions[part],
            hovertext=[charts.wrapped(labels[label]) for label in shown[part]],
            hovertemplate="%{hovertext}<br>%{x:.1%}<extra></extra>",
            orientation="h",
            marker_color=colour,
            name=name,
        )
    names = list(map(charts.plain, charts.shortened([labels[label] for label in shown], 40)))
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
