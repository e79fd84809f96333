"""One look for every Plotly chart, in the light theme and the dark."""

import html
import textwrap

import plotly.graph_objects as go
import streamlit as st

# Each reads on white and on near-black. Blue against orange survives the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE, GREY = "#3b72e8", "#e07b1a", "#1f9e7a", "#9466d6", "#8a93a5"


def plain(text: str, most: int = 1000) -> str:
    """Users' text for a label or a hover. Plotly reads some HTML in them, and %{…} in templates."""
    short = text if len(text) <= most else text[: most - 1] + "…"
    return html.escape(short, quote=False).replace("%", "&#37;")


def wrapped(text: str, width: int = 56) -> str:
    """The same for a sentence, which Plotly would not break."""
    return "<br>".join(map(plain, textwrap.wrap(text, width)))


def styled(figure: go.Figure, height: int) -> go.Figure:
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": None}
    figure.update_layout(height=height, margin={"l": 10, "r": 10, "t": 30, "b": 10}, legend=legend, dragmode=False)
    figure.update_layout(colorway=[BLUE, ORANGE, GREEN, PURPLE, GREY], hoverlabel={"align": "left"})
    return figure.update_xaxes(automargin=True).update_yaxes(automargin=True)


def show(figure: go.Figure, height: int = 320) -> None:
    st.plotly_chart(styled(figure, height), config={"displayModeBar": False})
