"""The charts of the multi-label experiment. Scores are on the test records unless a chart says otherwise."""

from collections.abc import Sequence

import plotly.graph_objects as go

from taskorder.multilabel.experiment import wording
from taskorder.multilabel.experiment.ingredients import TITLES
from taskorder.multilabel.experiment.report import LEARNER_NAMES, ExperimentReport
from taskorder.scoring.intervals import Estimate
from taskorder.ui import charts
from taskorder.ui.multilabel.step_table import MEANINGS

_LEARNER_COLOURS = {"l2": charts.BLUE, "l1": charts.ORANGE}
_VERDICT_COLOURS = {"Helps": charts.BLUE, "Hurts": charts.ORANGE, "Unclear": charts.GREY}
_SCORE = "%{x}<br>F1 %{y:.3f}<extra>%{fullData.name}</extra>"


def gains(report: ExperimentReport) -> None:
    figure, rows = go.Figure(), [(step, step.gain) for step in report.steps if step.gain]
    seen = set()
    for position, (step, gain) in enumerate(rows):
        verdict, rival = _verdict(gain), TITLES[step.compared_with or step.name]
        colour = _VERDICT_COLOURS[verdict]
        hover = f"{MEANINGS[step.name]} Gain over “{rival}”: {wording.gain(gain)}."
        figure.add_scatter(
            x=[gain.value],
            y=[position],
            error_x={"array": [gain.high - gain.value], "arrayminus": [gain.value - gain.low], "color": colour},
            mode="markers",
            marker={"color": colour, "size": 9},
            name=verdict,
            showlegend=verdict not in seen,
            hovertemplate=f"{charts.wrapped(hover)}<extra></extra>",
        )
        seen.add(verdict)
    names = [f"{TITLES[step.name]} · {step.training_seconds + step.choosing_seconds:.1f} s" for step, _ in rows]
    figure.update_yaxes(tickvals=list(range(len(rows))), ticktext=names, range=[len(rows) - 0.5, -0.5], zeroline=False)
    figure.update_xaxes(title="Change in F1", tickformat="+.3~f")
    figure.add_vline(0, line={"color": charts.GREY, "width": 1})
    figure.update_layout(legend={"itemclick": False, "itemdoubleclick": False})
    charts.show(figure, height=100 + 27 * len(rows))


def _verdict(gain: Estimate) -> str:
    return "Unclear" if not gain.is_clear else "Helps" if gain.value > 0 else "Hurts"


def features_kept(report: ExperimentReport) -> None:
    figure = go.Figure()
    for learner, colour in _LEARNER_COLOURS.items():
        points = report.curves[learner]
        shares = [point.setting or 1 for point in points]
        _add_line(figure, LEARNER_NAMES[learner], shares, [point.example_f1 for point in points], colour)
    figure.update_xaxes(title="Features kept", type="log", tickvals=shares, tickformat=".0%")
    charts.show(figure.update_yaxes(title="F1"))


def views(report: ExperimentReport) -> None:
    figure = go.Figure()
    for learner, colour in _LEARNER_COLOURS.items():
        ensemble = report.ensembles[learner]
        averaged = [point for point in report.curves[learner] if point.setting in ensemble.views]
        figure.add_scatter(
            x=[*(_share(point.setting) for point in averaged), "Average"],
            y=[*(point.example_f1 for point in averaged), ensemble.example_f1],
            mode="markers",
            marker={"color": colour, "size": [10] * len(averaged) + [16], "opacity": 1, "line": {"width": 0}},
            marker_symbol=["circle"] * len(averaged) + ["star"],
            name=LEARNER_NAMES[learner],
            hovertemplate=_SCORE,
        )
    order = [*(_share(point.setting) for point in report.curves["l2"]), "Average"]
    figure.update_xaxes(title="Features in the view", type="category", categoryarray=order)
    charts.show(figure.update_yaxes(title="F1"))


def _share(setting: float | None) -> str:
    return f"{setting or 1:.0%}"


def recency(report: ExperimentReport) -> None:
    figure, strengths = go.Figure(), ["Not at all", "Mildly", "Strongly"]
    for setting, name, colour, detail in (
        ("recent", "Old records left out", charts.GREEN, "The latest {} of the records"),
        ("half_life", "Old records count less", charts.PURPLE, "Weights halve over {} of the records"),
    ):
        points = report.curves[setting][::-1]
        _add_line(figure, name, strengths, [point.example_f1 for point in points], colour)
        details = ["All records alike", *(detail.format(_share(point.setting)) for point in points[1:])]
        figure.data[-1].update(hovertext=details, hovertemplate="%{hovertext}<br>F1 %{y:.3f}<extra></extra>")
    charts.show(figure.update_xaxes(title="Recent records favoured").update_yaxes(title="F1"))


def by_frequency(report: ExperimentReport) -> None:
    figure, bands = go.Figure(), report.by_frequency
    names = [f"{band.fewest:,}–{band.most:,}" if band.fewest < band.most else f"{band.most:,}" for band in bands]
    for name, colour, scores in (
        ("Plain method", charts.GREY, [band.plain_f1 for band in bands]),
        ("Chosen method", charts.BLUE, [band.chosen_f1 for band in bands]),
    ):
        figure.add_bar(x=names, y=scores, name=name, marker_color=colour, customdata=[band.labels for band in bands])
    figure.update_traces(hovertemplate="Labels: %{customdata}<br>Micro F1 %{y:.3f}<extra>%{fullData.name}</extra>")
    figure.update_xaxes(title="Training records with the label", type="category")
    charts.show(figure.update_yaxes(title="Micro F1", range=[0, 1]))


def forecast(report: ExperimentReport) -> None:
    figure = go.Figure()
    scores = [score for step in report.steps for score in (step.validation_f1, step.example_f1)]
    ends = [min(scores), max(scores)]
    line = {"color": charts.GREY, "dash": "dot", "width": 1}
    figure.add_scatter(x=ends, y=ends, mode="lines", line=line, name="Exactly as foreseen", hoverinfo="skip")
    for name, colour, chosen in (("Other ideas", charts.GREY, False), ("Chosen", charts.BLUE, True)):
        steps = [step for step in report.steps if (step.name is report.chosen) == chosen]
        figure.add_scatter(
            x=[step.validation_f1 for step in steps],
            y=[step.example_f1 for step in steps],
            hovertext=[TITLES[step.name] for step in steps],
            hovertemplate="%{hovertext}<br>Validation %{x:.3f}, test %{y:.3f}<extra></extra>",
            mode="markers",
            marker={"color": colour, "size": 12 if chosen else 8},
            name=name,
        )
    charts.show(figure.update_xaxes(title="Validation F1").update_yaxes(title="Test F1"))


def _add_line(figure: go.Figure, name: str, x: Sequence[object], scores: Sequence[float], colour: str) -> None:
    figure.add_scatter(x=x, y=scores, name=name, mode="lines+markers", line_color=colour, hovertemplate=_SCORE)
