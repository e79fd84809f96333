"""One look for every Plotly chart, in the light theme and the dark."""

import html
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise, takewhile
from operator import eq

import plotly.graph_objects as go
import streamlit as st

# Each reads on white and on near-black. Blue against orange survives the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE, GREY = "#3b72e8", "#e07b1a", "#1f9e7a", "#9466d6", "#8a93a5"
_PAGE_MARGINS = 64
_WORD = re.compile(r"[^\s_/]+[\s_/]*")


def plain(text: str, most: int = 1000) -> str:
    """Users' text for a label or a hover. Plotly reads some HTML in them, and %{…} in templates."""
    short = text if len(text) <= most else text[: most - 1] + "…"
    return html.escape(short, quote=False).replace("%", "&#37;")


def shortened(names: Sequence[str], most: int = 28) -> list[str]:
    """Names of about `most` characters at most that can still be told apart.

    Where names begin alike, the words that most of them share give way.

    >>> shortened(["How often do you fetch water in winter?", "How often do you fetch wood in winter?", "Age"], 24)
    ['…fetch water in winter?', '…fetch wood in winter?', 'Age']
    """
    shared = dict.fromkeys(names, 0)
    for neighbours in pairwise(sorted(shared)):
        alike = sum(takewhile(bool, map(eq, *neighbours)))
        for name in neighbours:
            shared[name] = max(shared[name], alike)
    word_counts = Counter(word for name in shared for word in set(_WORD.findall(name)))
    telling = [_without_common_words(name, word_counts, most) if shared[name] > most // 2 else name for name in names]
    short = [name if len(name) <= most else name[: most - 1] + "…" for name in telling]
    uses = Counter(short)
    return [f"{name} ({number})" if uses[name] > 1 else name for number, name in enumerate(short, 1)]


def _without_common_words(name: str, counts: Counter[str], most: int) -> str:
    words = _WORD.findall(name)
    for at in sorted(range(len(words)), key=lambda at: -counts[words[at]]):
        if len(name) <= most or counts[words[at]] == 1:
            break
        words[at] = "…"
        name = re.sub(" *…+", "…", "".join(words))
    return name


def ink() -> str:
    """The colour of text in the person's theme."""
    return "#e7ebf3" if st.context.theme.type == "dark" else "#1a2233"


def share_range(shares: Sequence[float]) -> list[float]:
    """An axis just wider than the shares, even where they are all the same."""
    room = max((max(shares) - min(shares)) / 10, 0.005)
    return [min(shares) - room, min(max(shares) + room, 1.001)]


@contextmanager
def scrolling(name: str, least_width: int) -> Iterator[None]:
    """On a narrower screen, a chart within this scrolls sideways, where its figures would print over each other."""
    key = f"scrolling-{name}"
    rules = [
        f".st-key-{key} {{ overflow-x: auto }}",
        f".st-key-{key} > * {{ min-width: {least_width}px }}",
        f"@media (min-width: {least_width + _PAGE_MARGINS}px) {{ .st-key-{key} > :first-child {{ display: none }} }}",
    ]
    st.html(f"<style>{' '.join(rules)}</style>")
    with st.container(key=key):
        st.html('<small tabindex="0">This chart scrolls sideways.</small>')  # from here, the arrow keys do that
        yield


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


def warm_up() -> None:
    """Build a chart that nobody sees. Plotly loads its parts and its template at their first use."""
    styled(go.Figure().add_heatmap(z=[[0]]).add_scatter(x=[0]).add_bar(x=[0]), height=100).to_json()
