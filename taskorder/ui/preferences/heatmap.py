"""The Ω heatmap, and the picture of one pair of fields. Axes count by position, since names are users' text."""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from taskorder.forms.form import Field, Form
from taskorder.ordering import rules
from taskorder.ordering.preferences import Preferences
from taskorder.runtime.arrays import Bools
from taskorder.scoring.metrics import Metric
from taskorder.ui import charts
from taskorder.workspace.analysis.preferences import Pairing

_NEUTRAL = "rgba(138, 147, 165, 0.12)"
_DIVERGING = [
    [0, charts.ORANGE],
    [0.499, "rgba(224, 123, 26, 0.1)"],
    [0.5, _NEUTRAL],
    [0.501, "rgba(59, 114, 232, 0.1)"],
    [1, charts.BLUE],
]
_SEQUENTIAL = [[0, "rgba(59, 114, 232, 0.06)"], [1, charts.BLUE]]


@dataclass(frozen=True, eq=False)
class Matrix:
    form: Form
    preferences: Preferences
    metric: Metric | None
    """None for conditional entropy."""
    order: list[int]

    @cached_property
    def is_clear(self) -> Bools:
        return np.asarray(np.abs(self.preferences.margins) > 2 * self.preferences.errors + 1e-12)

    @cached_property
    def is_overruled(self) -> Bools:
        """[i, j]: i is better asked before j, but the order has it after."""
        places = np.argsort(rules.to_positions(self.form, self.order))
        return np.asarray((self.preferences.margins > 1e-12) & (places[:, None] > places))

    @property
    def strongest(self) -> tuple[int, int]:
        return max(permutations(range(len(self.order)), 2), key=lambda pair: self.preferences.margins[pair])

    def explain(self, row: int, column: int) -> str:
        first, second = (f"“{self.form.choice_fields[at].title}”" for at in (row, column))
        omega, margin, error = (
            each[row, column] for each in (self.preferences.omega, self.preferences.margins, self.preferences.errors)
        )
        if self.metric is None:
            said = f"Once {first} is known, {-omega:.2f} bits of doubt remain about {second}. "
            said += f"The other way round it is {-(omega - margin):.2f}."
        else:
            verdict = "better" if margin >= 0 else "worse"
            said = f"Asking {first} before {second} is {verdict} than the other way round, by "
            said += f"{100 * abs(margin):.2f} ± {100 * error:.2f} points of {self.metric.meaning} "
            said += f"({omega:.1%} against {omega - margin:.1%})."
        said += "" if self.is_clear[row, column] else " That may be only noise."
        return said + " The learned order overrules this." * bool(
            self.is_overruled[row, column] or self.is_overruled[column, row]
        )


def heatmap(matrix: Matrix, shown: list[int], net: bool) -> tuple[int, int] | None:
    """Returns the pair that was clicked, as positions among the choice fields."""
    at, count = rules.to_positions(matrix.form, shown), len(shown)
    cells = np.ix_(at, at)
    values = np.where(np.eye(count), np.nan, (matrix.preferences.margins if net else matrix.preferences.omega)[cells])
    values *= 100 if matrix.metric else 1
    widest = max(float(np.nanmax(np.abs(values))), 1e-9)
    scale = {"cmin": -widest, "cmax": widest, "colorscale": _DIVERGING} if net else {"colorscale": _SEQUENTIAL}
    unit = "bits" if matrix.metric is None else "points" if net else "%"
    figure = go.Figure(
        layout={"coloraxis": scale | {"colorbar": {"title": unit, "thickness": 12, "len": min(1, 14 / count)}}}
    )
    for kept, opacity in ((matrix.is_clear[cells], 1), (~matrix.is_clear[cells], 0.4)):
        figure.add_heatmap(
            z=np.where(kept, values, np.nan), coloraxis="coloraxis", opacity=opacity, xgap=2, ygap=2, hoverinfo="skip"
        )

    # A heatmap's cells cannot be selected, so a marker lies on each.
    pairs = list(permutations(range(count), 2))
    marks = [
        "×" if matrix.is_overruled[at[i], at[j]] else "" if matrix.is_clear[at[i], at[j]] else "·" for i, j in pairs
    ]
    side = int(np.clip(480 / count, 19, 56))
    figure.add_scatter(
        x=[j for _, j in pairs],
        y=[i for i, _ in pairs],
        mode="markers+text",
        marker={"symbol": "square", "size": side, "color": "rgba(0, 0, 0, 0)"},
        text=marks,
        textfont={"size": min(side, 20)},
        hovertext=[charts.wrapped(matrix.explain(at[i], at[j])) for i, j in pairs],
        hovertemplate="%{hovertext}<extra></extra>",
        unselected={"marker": {"opacity": 1}},
    )
    names = [matrix.form.fields[field_id].title for field_id in shown]
    _label(figure, names, names, "Asked first", "Asked later")
    figure = charts.styled(figure, side * count + 130).update_layout(showlegend=False, hovermode="closest")
    key = f"omega-{matrix.form.name}-{shown}"
    points = st.plotly_chart(
        figure, config={"displayModeBar": False}, key=key, on_select="rerun", selection_mode="points"
    ).selection.points
    return (at[int(points[0]["y"])], at[int(points[0]["x"])]) if points else None


def pairing(pair: Pairing, first: Field, second: Field) -> None:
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
    labels = [[f"{share:.0%}" if share >= 0.005 else "" for share in shares] for shares in pair.shares]
    ink = "#e7ebf3" if st.context.theme.type == "dark" else "#1a2233"
    figure = go.Figure().add_heatmap(
        z=pair.shares, zmin=0, zmax=1.5, colorscale=_SEQUENTIAL, showscale=False, xgap=2, ygap=2
    )
    figure.update_traces(
        text=labels,
        texttemplate="%{text}",
        textfont={"color": ink},
        hovertext=hovers,
        hovertemplate="%{hovertext}<extra></extra>",
    )
    _label(figure, rows, columns, first.title, second.title)
    charts.show(figure, 30 * len(rows) + 130)


def _label(figure: go.Figure, rows: list[str], columns: list[str], row_title: str, column_title: str) -> None:
    def axis(names: list[str], title: str) -> dict[str, object]:
        ticks = {"tickvals": list(range(len(names))), "ticktext": [charts.plain(name, 26) for name in names]}
        return ticks | {"title": charts.plain(title, 60), "showgrid": False, "zeroline": False, "fixedrange": True}

    figure.update_xaxes(axis(columns, column_title), side="top", range=[-0.5, len(columns) - 0.5])
    figure.update_yaxes(axis(rows, row_title), range=[len(rows) - 0.5, -0.5])
