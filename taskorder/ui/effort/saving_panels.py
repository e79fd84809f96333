"""The effort report as numbers and charts."""

from dataclasses import astuple
from itertools import accumulate

import pandas as pd
import plotly.graph_objects as go

from taskorder.evaluation import wording
from taskorder.evaluation.results import Details, EffortReport, Live
from taskorder.forms.form import Form
from taskorder.forms.settings import Settings
from taskorder.ui.charts import BLUE, GREY, ORANGE, plain, share_range, shortened
from taskorder.ui.effort.panels import Number, Panel
from taskorder.ui.effort.saving_figure import MEASURED

_SHARES = {"tickformat": ".0%", "range": [0, 1.04]}
_FAINT = {"color": GREY, "dash": "dot"}


def numbers(report: EffortReport) -> list[Number]:
    live = report.live
    in_doubt = live.in_doubt
    looking = (
        f"Of {live.stops:.1f} fields with suggestions, if the form fills in those that it is sure of. Now and then it "
        "asks one of those anyway, to check itself, and that counts here. The Forms page goes by the model in use, "
        "which has learned from more records."
    )
    keying = "On those fields, for a person who never mistypes, and corrects each wrong answer that the form filled in."
    saving = f"Allowing for chance (a 95% interval): {wording.percent(live.utility)}."
    return [
        Number(MEASURED, f"{live.utility.value:.0%}", saving),
        Number("Fields to look at, per record", f"{in_doubt.stops:.1f}", looking),
        Number("Key presses per record", f"{in_doubt.keys.value:.1f}", keying),
        Number(
            "Key presses without suggestions",
            f"{report.keys.plain.value:.1f}",
            f"On the same fields, {wording.unaided(report)}.",
        ),
    ]


def meaning(settings: Settings, report: EffortReport) -> str:
    return (
        "Past records were entered again by a simulated person. Without suggestions, every value must be added by "
        f"hand. Effort counts {settings.addition_cost:g} for each value that is still to be added, and "
        f"{settings.deletion_cost:g} for each wrong suggestion to untick."
    ) + " A typed answer counts as one value, however long it is." * bool(report.typed_fields)


def panels(form: Form, report: EffortReport) -> list[Panel]:
    found = report.details
    as_trained = [_by_field(form, found), _by_step(found), _hit_rates(found), _calibration(found), _curve(report)]
    of_lists = [_confusions(form, found)] if report.typed_fields < len(report.order) else []
    return [_sources(report), _passing(report.live), *as_trained, *of_lists, _metrics(report)]


def _sources(report: EffortReport) -> Panel:
    gains = wording.sources(report) | {"In all": report.live.utility}
    rows = [(name, *astuple(gain)) for name, gain in gains.items()]
    table = pd.DataFrame(rows, columns=["Source", "Effort saved", "Low", "High"])
    saved = table["Effort saved"]
    starts = [0, *accumulate(saved[:-2]), 0]
    labels = [f"{name}  <b>{gain.value:.1%}</b>" for name, gain in gains.items()]
    bars = go.Bar(y=labels, x=saved, base=starts, orientation="h", hoverinfo="skip", width=0.6, opacity=0.5)
    bars.marker.color = [*(BLUE if gain >= 0 else ORANGE for gain in saved[:-1]), GREY]
    ends = go.Scatter(y=labels, x=saved + starts, mode="markers", marker={"opacity": 0}, hoverinfo="text")
    ends.update(hovertext=list(map(wording.percent, gains.values())))
    ends.update(error_x={"array": table["High"] - saved, "arrayminus": saved - table["Low"], "color": BLUE})
    chart = go.Figure([bars, ends], {"showlegend": False}).update_yaxes(autorange="reversed", showgrid=False)
    chart.update_xaxes(tickformat=".0%", title="Share of the effort that is saved", showgrid=True)
    chart.update_xaxes(range=share_range([0, *(table["Low"] + starts), *(table["High"] + starts)]))
    caption = (
        "The first bar is what the form saves by knowing only what is common. Each further bar is what one more "
        "source adds to that. A thin line shows how far chance could move it (a 95% interval)."
    )
    return Panel("Where the saving comes from", caption, table, chart, wide=True, least_width=520)


def _by_field(form: Form, found: Details) -> Panel:
    efforts = [(form.fields[each.field_id].title, each.unaided, each.adding, each.deleting) for each in found.fields]
    table = pd.DataFrame(efforts, columns=["Field", "Without suggestions", "Adding", "Unticking"])
    left = table["Adding"] + table["Unticking"]
    rows = list(range(len(table)))
    parts = {
        "Left to add": (table["Adding"], BLUE),
        "Left to untick": (table["Unticking"], ORANGE),
        "Saved": ((table["Without suggestions"] - left).clip(lower=0), "rgba(138, 147, 165, 0.35)"),
    }
    chart = go.Figure(layout={"barmode": "stack", "legend_traceorder": "normal"})
    for name, (effort, color) in parts.items():
        chart.add_bar(y=rows, x=effort, name=name, orientation="h", marker_color=color, hovertemplate="%{x:.2f}")
    names = shortened(list(table["Field"]))
    chart.update_yaxes(range=[len(rows) - 0.5, -0.5], tickvals=rows, ticktext=list(map(plain, names)))
    chart.update_xaxes(title="Effort per record")
    return Panel("Effort by field", "The fields stand in the order that was tested.", table, chart, _height_for(found))


def _by_step(found: Details) -> Panel:
    steps = list(range(1, len(found.by_step) + 1))
    table = pd.DataFrame({"Step": steps, "This order": found.by_step, "Random order": found.by_random_step})
    chart = go.Figure(layout={"hovermode": "x unified"})
    chart.add_bar(x=steps, y=found.by_step, name="This order", marker_color=BLUE)
    chart.add_scatter(x=steps, y=found.by_random_step, name="Random order", line=_FAINT, mode="lines+markers")
    chart.update_xaxes(title="Step", dtick=1 + len(steps) // 20).update_yaxes(title="Effort left", hoverformat=".2f")
    chart.update_yaxes(rangemode="nonnegative")
    return Panel("Effort by step", "What is left to do at each step of a record.", table, chart, _height_for(found))


def _height_for(found: Details) -> int:
    return max(300, 110 + 22 * len(found.fields))


def _hit_rates(found: Details) -> Panel:
    shown = list(range(1, len(found.hit_rates) + 1))
    table = pd.DataFrame({"Shown": shown, "Suggestions": found.hit_rates, "Commonest values": found.default_hit_rates})
    chart = go.Figure(layout={"hovermode": "x unified"})
    chart.add_scatter(x=shown, y=found.hit_rates, name="Suggestions", line_color=BLUE)
    chart.add_scatter(x=shown, y=found.default_hit_rates, name="The commonest values", line=_FAINT)
    chart.update_xaxes(title="Suggestions shown", dtick=1).update_yaxes(title="Answers found", **_SHARES)
    caption = "The hit rate: how often a true value is among the first suggestions."
    return Panel("Is the answer on screen?", caption, table, chart)


def _calibration(found: Details) -> Panel:
    table = pd.DataFrame(map(astuple, found.calibration), columns=["Stated", "Right", "Cases"])
    chart = go.Figure().add_scatter(x=[0, 1], y=[0, 1], mode="lines", line=_FAINT, name="Ideal", hoverinfo="skip")
    chart.add_scatter(
        x=table["Stated"],
        y=table["Right"],
        name="First suggestions",
        mode="lines+markers",
        line_color=BLUE,
        customdata=table["Cases"],
        hovertemplate="Stated %{x:.0%}, right %{y:.0%}, in %{customdata:,} cases<extra></extra>",
    )
    chart.update_xaxes(title="Stated chance", **_SHARES).update_yaxes(title="Right", **_SHARES)
    caption = "Calibration: below the dotted line, suggestions are too sure."
    return Panel("Are the percentages honest?", caption, table, chart)


def _passing(live: Live) -> Panel:
    table = pd.DataFrame(map(astuple, live.curve), columns=["Passed", "Right", "Least confidence"])
    chart = go.Figure().add_scatter(
        x=table["Passed"],
        y=table["Right"],
        name="Surest first",
        mode="lines" if len(table) > 1 else "markers",
        line_color=BLUE,
        hovertemplate="The surest %{x:.0%} of the answers are %{y:.1%} right<extra></extra>",
    )
    asked = {"name": "Precision asked for", "mode": "lines", "line": _FAINT, "hoverinfo": "skip"}
    chart.add_scatter(x=[0, 1], y=[live.precision] * 2, **asked)
    if live.in_doubt.passed_right is not None:
        chart.add_scatter(
            x=[live.in_doubt.passed],
            y=[live.in_doubt.passed_right],
            name="This form",
            mode="markers",
            marker={"color": ORANGE, "size": 12},
            hovertemplate="It passes %{x:.0%}, and %{y:.1%} of those are right<extra></extra>",
        )
    lowest = max(min(table["Right"].min(), live.precision, live.in_doubt.passed_right or 1) - 0.05, 0)
    chart.update_xaxes(title="Answers that the form fills in", **_SHARES)
    chart.update_yaxes(title="Right", tickformat=".0%", range=[lowest, 1.01])
    caption = "The more it fills in, the less of that is right. So it keeps a margin, and now and then asks anyway."
    return Panel("How much can the form fill in by itself?", caption, table, chart)


def _curve(report: EffortReport) -> Panel:
    rows = [(size, *astuple(saving)) for size, saving in report.curve]
    table = pd.DataFrame(rows, columns=["Records", "Effort saved", "Low", "High"])
    saved = table["Effort saved"]
    chart = go.Figure().add_scatter(
        x=table["Records"],
        y=saved,
        mode="lines+markers",
        line_color=BLUE,
        error_y={"array": table["High"] - saved, "arrayminus": saved - table["Low"]},
        hovertemplate="%{y:.1%} with %{x:,} records<extra></extra>",
    )
    chart.update_xaxes(title="Records learned from", type="log", tickvals=table["Records"], tickformat=",")
    chart.update_yaxes(title="Effort saved", tickformat=".0%", range=share_range([0, *table["Low"], *table["High"]]))
    caption = "They would if the curve still rises at its end. Each model is scored as trained."
    if len(table) < 2:
        caption = "There are too few records yet to draw a learning curve."
    return Panel("Would more records help?", caption, table, chart)


def _confusions(form: Form, found: Details) -> Panel:
    rows = []
    for each in found.confusions:
        field = form.fields[each.field_id]
        rows.append((field.title, field.choices.caption(each.ticked), field.choices.caption(each.true), each.records))
    table = pd.DataFrame(rows, columns=["Field", "Ticked", "True", "Records"])
    caption = "A wrong value was ticked, and the true one was not."
    caption = caption if len(table) else "No value was ticked in place of another."
    return Panel("Commonest mix-ups", caption, table, wide=True)


def _metrics(report: EffortReport) -> Panel:
    rows = [(str(metric), *astuple(score)) for metric, score in report.metrics.items()]
    table = pd.DataFrame(rows, columns=["Metric", "Score", "Low", "High"])
    rows_shown = [
        (str(name), f"{score.value:.3f}", name.meaning.capitalize()) for name, score in report.metrics.items()
    ]
    shown = pd.DataFrame(rows_shown, columns=["Metric", "Score", "Measures"])
    return Panel(
        "The five scores",
        "Of the model as trained, before it learns from any Save. 1 is perfect.",
        table,
        wide=True,
        shown=shown,
    )
