"""The comparison of orders as a table and a matrix."""

from dataclasses import astuple

import pandas as pd
import plotly.graph_objects as go

from taskorder.evaluation import wording
from taskorder.evaluation.results import Comparison, Pair
from taskorder.forms.settings import ModelName
from taskorder.ordering import methods
from taskorder.scoring.metrics import Metric
from taskorder.ui.charts import BLUE, ORANGE
from taskorder.ui.effort.panels import Panel

_UNCLEAR = "rgba(138, 147, 165, 0.15)"
_ABOUT_SVM = " The SVM is a simple model that leans on earlier answers, so it may make more of the order than others."


def setting(found: Comparison) -> str:
    said = (
        f"With {wording.MODELS[found.model]}, on {found.records:,} records in three equal parts: one trains the model, "
        "one learns the order and one tests it. The parts take these roles in all six ways. Each method learns its own "
        "order here, so none of them is the form's."
    )
    return said + _ABOUT_SVM if found.model is ModelName.SVM else said


def scores(found: Comparison) -> Panel:
    rows = [(name, str(metric), *astuple(row[metric])) for name, row in found.methods.items() for metric in Metric]
    table = pd.DataFrame(rows, columns=["Method", "Metric", "Mean", "SD", "Low", "High"])
    shown = pd.DataFrame({"Method": list(found.methods)})
    for metric in Metric:
        marks = dict.fromkeys(found.best(metric), " ★")
        shown[str(metric)] = [wording.mean_and_sd(row[metric]) + marks.get(at, "") for at, row in found.methods.items()]
    caption = "Mean ± standard deviation over the six rounds. Higher is better, and ★ marks the best of each column."
    return Panel("Scores by method", " ".join([caption, *found.notes]), table, wide=True, shown=shown)


def matrix(found: Comparison, metric: Metric | None) -> Panel:
    """Without a metric it shows the sign test."""
    names = list(found.methods)
    pairs = [[found.pair(row, column) if row != column else None for column in names] for row in names]
    cells = [[_cell(pair, metric) if pair else (None, "", "") for pair in row] for row in pairs]
    verdicts, texts, hovers = ([[cell[part] for cell in row] for row in cells] for part in range(3))
    heatmap = go.Heatmap(x=names, y=names, z=verdicts, zmin=-1, zmax=1, xgap=2, ygap=2, showscale=False)
    heatmap.update(colorscale=[[0, ORANGE], [0.5, _UNCLEAR], [1, BLUE]], hoverongaps=False)
    heatmap.update(hovertext=hovers, hoverinfo="text")
    chart = go.Figure(heatmap).update_yaxes(autorange="reversed", showgrid=False)
    chart.update_xaxes(side="top", tickangle=-30, showgrid=False)
    for is_clear in (False, True):  # as text of the heatmap, pale cells would get white letters on a white page
        places = [(x, y) for y, row in enumerate(verdicts) for x, at in enumerate(row) if bool(at) is is_clear]
        chart.add_scatter(
            x=[names[x] for x, _ in places],
            y=[names[y] for _, y in places],
            text=[texts[y][x] for x, y in places],
            textfont={"color": "white"} if is_clear else None,
            mode="text",
            hoverinfo="skip",
            showlegend=False,
        )
    chart.update_xaxes(range=[-0.5, len(names) - 0.5]).update_yaxes(range=[len(names) - 0.5, -0.5], autorange=False)
    caption = (
        f"The row's {metric} less the column's, in points out of 100. Blue is clearly better and orange clearly worse. "
        "Grey may be chance, given that so many pairs are compared."
        if metric
        else "The paper's test: the chance of so uneven a count of right ticks between equal methods. Below 0.01, blue "
        "is better and orange worse. A record's ticks hang together, so this test is too quick to find a difference."
    )
    title = f"Differences in {metric}" if metric else "The sign test"
    return Panel(title, caption, _pair_table(found, metric), chart, height=560, wide=True, least_width=760)


def glossary(found: Comparison) -> Panel:
    meanings = {name: methods.MEANINGS[name] for name in found.methods}
    meanings |= {str(metric): metric.meaning.capitalize() for metric in Metric}
    table = pd.DataFrame(meanings.items(), columns=["Name", "Meaning"])
    caption = 'The names are those of Lad, Ghani, Yang and Kisiel, "Toward Optimal Ordering of Prediction Tasks". '
    return Panel("What the names mean", caption + "The methods after Random are additions.", table, wide=True)


def _cell(pair: Pair, metric: Metric | None) -> tuple[int, str, str]:
    """1 for better, -1 for worse or 0; the cell's text; its hover."""
    about = f"{pair.first} against {pair.second}<br>"
    if metric is None:
        verdict = (pair.p_value < 0.01) * (1 if pair.wins > pair.losses else -1)
        return verdict, wording.p_value(pair.p_value), f"{about}Better in {pair.wins:,}, worse in {pair.losses:,}"
    gap = pair.differences[metric]
    verdict = (metric in pair.clear) * (1 if gap.value > 0 else -1)
    return (
        verdict,
        f"{100 * gap.value:+.1f}" if abs(gap.value) >= 5e-4 else "0.0",
        f"{about}95% interval: {100 * gap.low:+.1f} to {100 * gap.high:+.1f}",
    )


def _pair_table(found: Comparison, metric: Metric | None) -> pd.DataFrame:
    if metric is None:
        counts = [(pair.first, pair.second, pair.wins, pair.losses, pair.p_value) for pair in found.pairs]
        return pd.DataFrame(counts, columns=["Method", "Against", "Wins", "Losses", "p"])
    gaps = [(pair.first, pair.second, *astuple(pair.differences[metric]), metric in pair.clear) for pair in found.pairs]
    return pd.DataFrame(gaps, columns=["Method", "Against", "Difference", "Low", "High", "Clear"])
