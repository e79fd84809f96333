"""The pair of fields that a person has picked, and how their values go together."""

import plotly.graph_objects as go
import streamlit as st

from taskorder.forms.field import Field
from taskorder.forms.records import Records
from taskorder.ui import charts, findings
from taskorder.ui.preferences import heatmap
from taskorder.ui.preferences.matrix import Matrix
from taskorder.workspace.analysis import preferences
from taskorder.workspace.analysis.preferences import Pairing

_SIDES = {"given-field": "Given this field", "answered-field": "how is this one answered?"}


def picked(matrix: Matrix) -> tuple[int, int]:
    """As positions among the form's steps. Until someone picks one, it is the pair with the strongest preference."""
    first, _, second = findings.recall("pair", "").partition(",")
    positions = [str(at) for at in matrix.asked]
    return (int(first), int(second)) if first in positions and second in positions else matrix.strongest


def pick(first: int, second: int) -> None:
    findings.remember("pair", f"{first},{second}")


def show(matrix: Matrix, sample: Records) -> None:
    pair = picked(matrix)
    st.session_state.update(dict(zip(_SIDES, pair, strict=True)))
    with st.container(horizontal=True):
        for key, label in _SIDES.items():
            st.selectbox(
                label,
                sorted(matrix.asked),
                format_func=matrix.names.__getitem__,
                key=key,
                on_change=lambda: pick(*(st.session_state[side] for side in _SIDES)),
            )
    if pair[0] != pair[1]:
        st.text(matrix.explain(*pair))
    first, second = (matrix.form.step_fields[at] for at in pair)
    _chart(preferences.pairing(sample, first, second), first, second)
    st.caption(
        "Click a cell above to pick its pair. The more the rows differ, the more one field tells about the other."
    )


def _chart(pair: Pairing, first: Field, second: Field) -> None:
    if not pair.rows:
        st.info("No record answers both of these fields.")
        return
    rows, columns = (["(none)" if name is None else name for name in names] for names in (pair.rows, pair.columns))
    hovers = [
        [
            charts.wrapped(f"Of the {count:,} records with “{row}”, {share:.0%} have “{column}”.")
            for column, share in zip(columns, shares, strict=True)
        ]
        for row, count, shares in zip(rows, pair.counts, pair.shares, strict=True)
    ]
    figure = go.Figure().add_heatmap(
        z=pair.shares,
        zmin=0,
        zmax=1.5,  # so that the darkest cell still lets its figure be read
        colorscale=heatmap.SEQUENTIAL,
        showscale=False,
        xgap=2,
        ygap=2,
        text=[[f"{share:.0%}" if share >= 0.005 else "" for share in shares] for shares in pair.shares],
        texttemplate="%{text}",
        textfont={"color": charts.ink()},
        hovertext=hovers,
        hovertemplate="%{hovertext}<extra></extra>",
    )
    titles = charts.shortened([first.title, second.title], 44)
    heatmap.label_axes(figure, charts.shortened(rows), charts.shortened(columns), *titles)
    with charts.scrolling("pair", 240 + 42 * len(columns)):
        charts.show(figure, 30 * len(rows) + 220)
