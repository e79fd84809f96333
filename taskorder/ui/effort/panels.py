"""The pieces that the Effort page and its downloaded report are both made of."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from taskorder.ui import charts, downloads, findings
from taskorder.workspace.analysis.kept import AnalysisState


class Number(NamedTuple):
    label: str
    value: str
    help: str


@dataclass(frozen=True, eq=False)
class Panel:
    """The title and the caption are ours. Users' text is only in the table and the chart."""

    title: str
    caption: str
    table: pd.DataFrame
    chart: go.Figure | None = None
    """Without one, the table is shown."""
    height: int = 300
    wide: bool = False
    least_width: int = 0
    """Below this, its figures would print over each other."""
    shown: pd.DataFrame | None = None
    """The table as people read it, where that differs from the figures to download."""


def show_numbers(numbers: Sequence[Number]) -> None:
    with st.container(horizontal=True):
        for number in numbers:
            st.metric(number.label, number.value, help=number.help, border=True)


def show(panels: Sequence[Panel], form_name: str, standing: AnalysisState | None = None) -> None:
    free: list[DeltaGenerator] = []
    for panel in panels:
        if panel.wide or not free:
            free = [st.container()] if panel.wide else list(st.columns(2, gap="large"))
        with free.pop(0):
            _show_one(panel, form_name, standing)


def _show_one(panel: Panel, form_name: str, standing: AnalysisState | None) -> None:
    name = "-".join(re.findall(r"\w+", panel.title.lower()))
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.subheader(panel.title, anchor=False)
        with st.container(width="content"):
            downloads.download_table("CSV", panel.table, findings.file_name(f"{form_name} {name}", standing, "csv"))
    st.caption(panel.caption)
    if panel.chart is not None:
        with charts.scrolling(name, panel.least_width):
            charts.show(panel.chart, panel.height)
    elif len(panel.table):
        st.dataframe(panel.table if panel.shown is None else panel.shown, hide_index=True, height="content")
