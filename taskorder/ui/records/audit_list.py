"""Stored answers that are probably miscoded."""

from functools import partial

import pandas as pd
import streamlit as st

from taskorder.team.job import State
from taskorder.team.person import Role
from taskorder.ui import frame, waiting
from taskorder.ui.downloads import download_table
from taskorder.ui.records import record_details
from taskorder.ui.records.answer_words import as_text
from taskorder.workspace.analysis import audits
from taskorder.workspace.forms import StoredForm


def show(form: StoredForm) -> None:
    workspace = frame.workspace()
    st.write(
        "Each answer is predicted from the rest of its record, by a model that never saw that record. Listed here "
        "are those where another answer is far more likely. An unusual record can still be right: nothing is changed."
    )
    job = audits.find(workspace, form.id)
    ensure = partial(audits.ensure, workspace, form.id)
    if not frame.may(Role.ANALYST) and (job is None or job.state is not State.DONE):
        st.info("There is no result yet. An analyst or an admin can start the check.")
        return
    if job is None:
        if frame.action("Check the records", Role.ANALYST, primary=True):
            ensure()
            st.rerun()
        return
    found = audits.suspects(workspace, form.id, waiting.until_done(ensure, "Checking every answer of every record."))
    rows = [
        [
            each.record,
            each.text,
            each.field.title,
            *(as_text(each.field, answer) or "(none)" for answer in (each.stored, each.likelier)),
            round(each.odds),
        ]
        for each in found
    ]
    table = pd.DataFrame(rows, columns=["Record", "Text", "Field", "Stored", "Likelier", "Times rarer than usual"])
    columns = {"Record": st.column_config.NumberColumn(format="%d"), "Text": st.column_config.Column(width="large")}
    if found:
        record_details.show_table(table, columns, [each.record for each in found])
    st.caption(
        f"{len(found):,} answers look miscoded, by the check of {job.heard_at:%d %b %Y}. "
        "Those corrected since are left out."
    )
    with st.container(horizontal=True):
        if frame.action("Check again", Role.ANALYST):
            ensure(again=True)
            st.rerun()
        download_table("Download CSV", table, f"{form.form.name}-likely-mistakes.csv")
    record_details.show_picked(form)
