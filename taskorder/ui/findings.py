"""What the analyst's pages share: a finding to open with, a kept result, and choices that outlast the page."""

import html
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from taskorder.team.person import Role
from taskorder.ui import frame, waiting
from taskorder.workspace.analysis import kept
from taskorder.workspace.analysis.kept import Analysis, AnalysisState

STAYS = "You can leave this page: the work goes on, and its result is kept."
WARNING = ":orange[:material/warning:]"
BUTTONS = partial(st.segmented_control, required=True)


def headline(finding: str) -> None:
    """It may quote users' text."""
    style = "margin: 0; font-size: 1.3rem; font-weight: 600; line-height: 1.3; overflow-wrap: anywhere"
    st.html(f'<h2 style="{style}">{html.escape(finding)}</h2>')


def until_kept(analysis: Analysis, activity: str) -> AnalysisState:
    """The standing of an analysis that has a result. Until there is one it is run, and the page ends here."""
    workspace = frame.workspace()
    standing = kept.find(workspace, analysis)
    if standing.is_untried:
        kept.start(workspace, analysis)
        standing = kept.find(workspace, analysis)
    if standing.result is None:
        _show_why_none(analysis, standing, activity)
        st.stop()
    return standing


def _show_why_none(analysis: Analysis, standing: AnalysisState, activity: str) -> None:
    if standing.refusal:
        frame.notice(standing.refusal)
    elif standing.failure:
        frame.problem(standing.failure)
        if frame.action("Start again", Role.ANALYST, primary=True):
            kept.start(frame.workspace(), analysis)
            st.rerun()
    else:
        _follow(analysis, f"{activity} {STAYS}")


def show_kept(finding: str, analysis: Analysis, standing: AnalysisState) -> None:
    """A result's headline, with how it stands and the way to renew it."""
    with st.container():  # always one element, so that what follows keeps its place
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            headline(finding)
            if st.button("Run again", icon=":material/refresh:", disabled=standing.is_running):
                kept.start(frame.workspace(), analysis)
                st.rerun()
        if standing.mark:
            frame.notice(standing.mark, WARNING)
        if standing.is_running:
            _follow(analysis, "A new result is being made. The one below stays until then.")
        elif standing.failure:
            frame.notice(f"The last run gave no new result. {standing.failure}")


def file_name(stem: str, standing: AnalysisState | None, ending: str) -> str:
    """A table has no room for a result's mark, so its name carries it."""
    return f"{stem} (out of date).{ending}" if standing and standing.changed else f"{stem}.{ending}"


def recall(name: str, default: str) -> str:
    """A choice from the address, so that a reload finds it, or else as it was left on this form's page."""
    key = _key(name)
    choice = st.session_state[key] = st.query_params.get(name) or st.session_state.get(key, default)
    if choice != default and name not in st.query_params:
        st.query_params[name] = choice
    return str(choice)


def remember(name: str, choice: str) -> None:
    """An empty choice leaves the address."""
    st.session_state[_key(name)] = st.query_params[name] = choice
    if not choice:
        del st.query_params[name]


def linked_choice(label: str, names: dict[str, str], default: str | None = None) -> str:
    """One of the keys, picked from a row of buttons without a label."""
    return linked_widget(partial(BUTTONS, label_visibility="collapsed"), label, label.lower(), names, default)


def linked_widget(
    widget: Callable[..., Any], label: str, name: str, names: dict[str, str], default: str | None = None
) -> str:
    """Return the key of `names` that is picked in a widget with options. The address keeps it under `name`."""
    default = default or next(iter(names))
    chosen = recall(name, default)
    st.session_state[name] = chosen if chosen in names else default
    widget(
        label,
        options=list(names),
        format_func=names.__getitem__,
        key=name,
        on_change=lambda: remember(name, st.session_state[name]),
    )
    return str(st.session_state[name])


def _key(name: str) -> str:
    return f"choice:{st.session_state['last_form']}:{name}"


def _follow(analysis: Analysis, explanation: str) -> None:
    with st.container(border=True):
        st.write(explanation)
        waiting.follow(partial(kept.find_run, frame.workspace(), analysis), Role.ANALYST)
