"""The Ω heatmap. Axes count by position, since names are users' text."""

from collections.abc import Callable
from itertools import permutations

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from taskorder.runtime.arrays import Floats
from taskorder.ui import charts, findings
from taskorder.ui.preferences.matrix import Matrix

MOST_FIELDS = 40
SEQUENTIAL = [[0, "rgba(59, 114, 232, 0.06)"], [1, charts.BLUE]]
_DIVERGING = [
    [0, charts.ORANGE],
    [0.499, "rgba(224, 123, 26, 0.1)"],
    [0.5, "rgba(138, 147, 165, 0.12)"],
    [0.501, "rgba(59, 114, 232, 0.1)"],
    [1, charts.BLUE],
]
_NARROWEST_SCALE = 0.1
_KEY = "omega"


def pick_fields(matrix: Matrix, fields: list[int]) -> list[int]:
    """As many of these as can be read at once."""
    if len(fields) <= MOST_FIELDS:
        return fields
    starts = range(0, len(fields) - 1, MOST_FIELDS)
    names = {str(start): f"{start + 1} to {min(start + MOST_FIELDS, len(fields))}" for start in starts}
    choice = findings.linked_choice("Fields", {"strongest": f"The {MOST_FIELDS} fields that matter most"} | names)
    if choice in names:
        return fields[int(choice) : int(choice) + MOST_FIELDS]
    particular = matrix.most_particular(MOST_FIELDS)
    return [each for each in fields if each in particular]


def show(matrix: Matrix, shown: list[int], pair: tuple[int, int], pick: Callable[[int, int], None]) -> None:
    """`pair` is outlined, and `pick` gets the one that is clicked. Fields are positions among the choice fields."""
    count = len(shown)
    cells = np.ix_(shown, shown)
    values = np.where(np.eye(count), np.nan, matrix.values[cells])
    stands_out = matrix.preferences.stands_out[cells]
    colorbar = {"title": matrix.unit, "thickness": 12, "len": min(1, 14 / count), "tickformat": ".2~f"}
    figure = go.Figure(layout={"coloraxis": _scale(values, matrix.net) | {"colorbar": colorbar}})
    for kept, opacity in ((stands_out, 1), (~stands_out, 0.4)):
        figure.add_heatmap(
            z=np.where(kept, values, np.nan), coloraxis="coloraxis", opacity=opacity, xgap=2, ygap=2, hoverinfo="skip"
        )

    # A heatmap's cells cannot be selected, so a marker lies on each.
    places = list(permutations(range(count), 2))
    marks = np.select([matrix.is_overruled[cells], ~stands_out], ["×", "·"], "")
    side = int(np.clip(480 / count, 19, 56))
    figure.add_scatter(
        x=[column for _, column in places],
        y=[row for row, _ in places],
        mode="markers+text",
        marker={"symbol": "square", "size": side, "color": "rgba(0, 0, 0, 0)"},
        text=[marks[place] for place in places],
        textfont={"size": min(side, 20)},
        hovertext=[charts.wrapped(matrix.explain(shown[row], shown[column])) for row, column in places],
        hovertemplate="%{hovertext}<extra></extra>",
        unselected={"marker": {"opacity": 1}, "textfont": {"color": charts.ink()}},
    )
    if set(pair) <= set(shown):
        y, x = map(shown.index, pair)
        outline = {"color": charts.ink(), "width": 2.5}
        figure.add_shape(type="rect", x0=x - 0.5, x1=x + 0.5, y0=y - 0.5, y1=y + 0.5, line=outline)
    titles = charts.shortened([field.title for field in matrix.form.step_fields], 36)
    names = [titles[at] for at in shown]
    label_axes(figure, names, names, "Asked first", "Asked later")
    label_room = 6 * max(map(len, names))
    height = side * count + 130 + (label_room if count > 12 else 0)
    figure = charts.styled(figure, height).update_layout(showlegend=False, hovermode="closest")

    def clicked() -> None:
        for point in st.session_state[_KEY].selection.points:  # a second click on a cell selects nothing
            pick(shown[int(point["y"])], shown[int(point["x"])])

    with charts.scrolling(_KEY, min(200 + label_room + 22 * count, 1000)):
        st.plotly_chart(figure, config={"displayModeBar": False}, key=_KEY, on_select=clicked, selection_mode="points")


def label_axes(figure: go.Figure, rows: list[str], columns: list[str], row_title: str, column_title: str) -> None:
    def axis(names: list[str], title: str) -> dict[str, object]:
        ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(charts.plain, names))}
        return ticks | {"title": charts.plain(title), "showgrid": False, "zeroline": False, "fixedrange": True}

    figure.update_xaxes(axis(columns, column_title), side="top", range=[-0.5, len(columns) - 0.5])
    figure.update_yaxes(axis(rows, row_title), range=[len(rows) - 0.5, -0.5])


def _scale(values: Floats, net: bool) -> dict[str, object]:
    highest = float(np.nanmax(values))
    if net:
        widest = max(highest, _NARROWEST_SCALE)
        return {"cmin": -widest, "cmax": widest, "colorscale": _DIVERGING}
    lowest = min(float(np.nanmin(values)), highest - _NARROWEST_SCALE)
    return {"cmin": lowest, "cmax": highest, "colorscale": SEQUENTIAL}
