"""Real use as numbers and charts."""

from dataclasses import astuple

import pandas as pd
import plotly.graph_objects as go

from taskorder.ui.charts import BLUE, ORANGE
from taskorder.ui.effort.panels import Number, Panel
from taskorder.workspace.analysis.usage import FEWEST_TO_COMPARE, MOST_RECORDS, Usage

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
    saved, blind = trial.seconds_saved, trial.blind_acceptance
    counts = f"{trial.aided:,} records with suggestions and {trial.unaided:,} without, entered on the same days"
    if saved is None or blind is None:
        so_far = f" So far there are {counts}." if trial.unaided else ""
        return [
            f"Time saved has not been measured. That takes {FEWEST_TO_COMPARE} records without suggestions.{so_far}"
        ]
    time = (
        f"Suggestions {'save' if saved.value > 0 else 'cost'} {abs(saved.value):.1f} seconds per record."
        if saved.is_clear
        else "Suggestions make no clear difference to the time per record."
    )
    trust = (
        "People may be accepting some ticks unchecked."
        if blind.low > 0
        else "There is no clear sign that people accept ticks unchecked."
    )
    return [
        f"{time} The saving's 95% interval is {saved.low:.1f} to {saved.high:.1f} seconds, from {counts}.",
        f"{trust} Seeing the ticks changes how often they agree with them by {100 * blind.value:+.1f} points, with a "
        f"95% interval of {100 * blind.low:+.1f} to {100 * blind.high:+.1f}.",
    ]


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
