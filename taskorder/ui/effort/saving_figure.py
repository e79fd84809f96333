"""A form's saving wherever a page other than Effort states it.

There are two measurements, each under one name: the Effort page's, and the quick trial that compares orders.
"""

import streamlit as st

from taskorder.ui import frame
from taskorder.workspace.analysis import effort, orders, preferences
from taskorder.workspace.analysis.preferences import Evidence
from taskorder.workspace.forms import StoredForm

MEASURED = "Effort saved"
TRIED = "Effort saved in a quick trial"
MEANING = "Effort is the work of adding the values that a record needs, and of unticking wrong suggestions."


def in_brief(stored: StoredForm) -> str:
    if (standing := effort.saving_in_this_order(frame.workspace(), stored.id)) is None:
        return "not measured yet"
    return f"{effort.report_of(standing).live.utility.value:.0%}" + " (out of date)" * bool(standing.changed)


def show(stored: StoredForm) -> None:
    """Show the Effort page's figure, or the Order page's until there is one for the form's order."""
    if standing := effort.saving_in_this_order(frame.workspace(), stored.id):
        st.metric(MEASURED, in_brief(stored))
        st.caption(f"{MEANING} The figure is the Effort page's, which has the full report. {standing.mark or ''}")
        return
    with frame.attempt(), st.spinner("Trying the form's order"):
        evidence = preferences.evidence(frame.workspace(), stored)
        st.metric(TRIED, f"{orders.saving(evidence, stored.order):.1%}")
        st.caption(f"{MEANING} {about_the_trial(stored, evidence)}")


def about_the_trial(stored: StoredForm, evidence: Evidence) -> str:
    """Say what a quick trial rests on, and why its figure is not the Effort page's."""
    is_measured = effort.saving_in_this_order(frame.workspace(), stored.id)
    other = f"says {in_brief(stored)} for the form's order" if is_measured else "can give another figure"
    return (
        f"{preferences.setting(frame.workspace(), stored, evidence)} The Effort page {other}, because its test is "
        "closer to real use: it trains anew, and lets the form learn from every Save."
    )
