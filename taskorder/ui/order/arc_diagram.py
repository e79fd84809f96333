"""An order from top to bottom, with the preferences that it overrules as arcs that point back up."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from taskorder.ordering.solution import Solution
from taskorder.runtime.arrays import Bools, Floats
from taskorder.ui import charts

MOST_ARCS = 30


def show(names: Sequence[str], margins: Floats, is_clear: Bools, unit: str = "") -> None:
    """All three are sorted in the order already."""
    count, overruled = len(names), np.tril(margins).clip(0)
    arcs = sorted(zip(*np.nonzero(overruled > 1e-12), strict=True), key=lambda pair: -overruled[pair])
    longest = max((later - earlier for later, earlier in arcs[:MOST_ARCS]), default=1)
    figure = go.Figure().add_scatter(
        x=[0, 0], y=[0, count - 1], mode="lines", line={"color": charts.BLUE, "width": 2}, hoverinfo="skip"
    )
    turn = np.linspace(0, np.pi, 41)
    for later, earlier in reversed(arcs[:MOST_ARCS]):
        clear, weight = is_clear[later, earlier], overruled[later, earlier]
        color = charts.ORANGE if clear else charts.GREY
        said = f"“{names[later]}” would rather come before “{names[earlier]}”, by {weight:.3g}{unit}."
        figure.add_scatter(
            x=np.sin(turn) * (0.15 + 0.85 * (later - earlier) / longest),
            y=(later + earlier) / 2 + np.cos(turn) * (later - earlier) / 2,
            mode="lines+markers",
            line={"color": color, "width": 1 + 3 * weight / overruled.max(), "dash": "solid" if clear else "dot"},
            marker={
                "symbol": "arrow",
                "angleref": "previous",
                "color": color,
                "size": np.where(np.arange(41) == 21, 12, 0),
                "line": {"width": 0},
            },
            hovertext=charts.wrapped(said if clear else f"{said} That may be only chance."),
            hoverinfo="text",
        )
    dots = {"color": charts.BLUE, "size": 21}
    figure.add_scatter(
        x=[0] * count,
        y=list(range(count)),
        mode="markers+text",
        marker=dots,
        text=list(range(1, count + 1)),
        textfont={"color": "white", "size": 11},
        hoverinfo="skip",
    )
    ticks = {
        "tickvals": list(range(count)),
        "ticktext": list(map(charts.plain, charts.shortened(names, 40))),
        "tickfont": {"size": 14},
    }
    figure.update_yaxes(ticks, range=[count - 0.5, -0.5], showgrid=False, zeroline=False, fixedrange=True)
    figure.update_xaxes(visible=False, range=[-0.06, 1.06], fixedrange=True).update_layout(showlegend=False)
    with charts.scrolling("arcs", 120 + 8 * min(max(map(len, names)), 40)):
        charts.show(figure, (34 if count < 20 else 25) * count + 50)
    shown = f" The {MOST_ARCS} strongest of {len(arcs):,} are drawn." if len(arcs) > MOST_ARCS else ""
    noise = " A dotted one may be only chance." if not all(is_clear[arc] for arc in arcs[:MOST_ARCS]) else ""
    st.caption(
        f"An arc joins two that would do better the other way round, if they were the only two.{noise}{shown}"
        if arcs
        else "No two of these would do better the other way round."
    )


def show_proof(solution: Solution, scale: float = 1, digits: str = ",.10g") -> None:
    with st.container(horizontal=True):
        st.metric(
            "Objective",
            format(scale * solution.value, digits),
            help="The sum of the preferences that the solver's order follows.",
        )
        st.metric("Bound", format(scale * solution.bound, digits), help="No order that obeys the rules can reach more.")
        st.metric(
            "Proven best",
            "Yes" if solution.proven else "Not in time",
            help="It is, once the objective meets the bound.",
        )
        st.metric(
            "Solved in",
            f"{solution.seconds:.1f} s" if solution.seconds >= 1 else f"{max(1000 * solution.seconds, 1):.0f} ms",
        )
