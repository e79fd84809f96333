"""Real use as numbers and charts."""

from dataclasses import astuple

import pandas as pd
import plotly.graph_objects as go

from taskorder.scoring.intervals import Estimate
from taskorder.ui.charts import BLUE, ORANGE
from taskorder.ui.effort.panels import Number, Panel
from taskorder.workspace.analysis.usage import FEWEST_TO_COMPARE, MOST_RECORDS, Contrast, Usage

_DAY_IN_MS = 86_400_000


def numbers(usage: Usage) -> list[Number]:
    if (aided := usage.aided) is None:
        return []
    accepted = "–" if aided.accepted is None else f"{aided.accepted:.0%}"
    return [
        Number(
            "Records with suggestions", f"{aided.records:,}", f"Among the latest {MOST_RECORDS:,} that were entered."
        ),
        Number("Suggestions accepted", accepted, "The share of answers that were exactly what was ticked."),
        Number("Seconds per record", f"{aided.seconds:.1f}", "The median, with typing and without the review step."),
    ]


def findings(usage: Usage) -> list[str]:
    trial = usage.experiment
    counts = f"{trial.aided:,} records with suggestions and {trial.unaided:,} without, entered on the same days"
    if trial.seconds is None or trial.agreement is None:
        so_far = f" So far there are {counts}." if trial.unaided else ""
        return [
            f"Time saved has not been measured. That takes {FEWEST_TO_COMPARE} records without suggestions.{so_far}"
        ]
    found = [_saving(trial.seconds, "seconds"), *([_saving(trial.keys, "keys and clicks")] if trial.keys else [])]
    seen, unseen = trial.agreement.aided.value, trial.agreement.unaided.value
    trust = f"People agree with {seen:.0%} of the suggestions that they see, and with {unseen:.0%} of hidden ones."
    if trial.followed and trial.followed.low > 0:
        trust = (
            f"People follow wrong suggestions. {trust} So they accept about {trial.followed.value:.0%} of the "
            f"suggestions that they would not have chosen ({trial.followed.low:.0%} to {trial.followed.high:.0%})."
        )
    else:
        trust = f"There is no clear sign that people follow wrong suggestions. {trust}"
    return [*found, trust, f"This compares the medians of {counts}. In brackets are 95% intervals."]


def _saving(contrast: Contrast, unit: str) -> str:
    def ranged(estimate: Estimate) -> str:
        return f"{estimate.value:.1f} ({estimate.low:.1f} to {estimate.high:.1f})"

    saved = contrast.saved
    verdict = ("a clear saving" if saved.value > 0 else "a clear cost") if saved.is_clear else "no clear difference"
    return (
        f"A record takes {ranged(contrast.aided)} {unit} with suggestions, and {ranged(contrast.unaided)} without. "
        f"Suggestions save {ranged(saved)} {unit}: {verdict}."
    )


def panels(usage: Usage) -> list[Panel]:
    if not usage.periods:
        return []
    unit = "Week" if usage.by_week else "Day"
    table = pd.DataFrame(map(astuple, usage.periods), columns=[unit, "Unaided", "Records", "Accepted", "Seconds"])
    table[unit] = table[unit].map(str)
    accepted = _over_time(table, unit, "Accepted", ".0%").update_yaxes(tickformat=".0%", range=[0, 1.04])
    seconds = _over_time(table, unit, "Seconds", ".1f").update_yaxes(rangemode="tozero")
    as_ticked = "Answers that were exactly what was ticked, or would have been."
    downloaded = table.astype(object).where(table.notna(), "")
    return [
        Panel("Suggestions accepted", as_ticked, downloaded, accepted),
        Panel("Seconds per record", f"The median of each {unit.lower()}.", downloaded, seconds),
    ]


def _over_time(table: pd.DataFrame, unit: str, column: str, number_format: str) -> go.Figure:
    chart = go.Figure(layout={"showlegend": True})
    for unaided, rows in table.groupby("Unaided"):
        chart.add_scatter(
            x=rows[unit],
            y=rows[column],
            name="Without suggestions" if unaided else "With suggestions",
            mode="lines+markers",
            line_color=ORANGE if unaided else BLUE,
            customdata=rows["Records"],
            hovertemplate=f"%{{x|%-d %b %Y}}: %{{y:{number_format}}} on %{{customdata:,}} records<extra></extra>",
        )
    first, last = pd.Timestamp(table[unit].min()) - pd.Timedelta(days=1), pd.Timestamp(table[unit].max())
    days_between_ticks = 1 + (last - first).days // 6
    edges = [str(first), str(last + pd.Timedelta(days=1))]
    return chart.update_xaxes(type="date", range=edges, tickformat="%-d %b", dtick=days_between_ticks * _DAY_IN_MS)
