"""Second answers: how many to ask for, the disagreements, and how well people agree."""

import streamlit as st

from taskorder.errors import counted
from taskorder.team.person import Role
from taskorder.ui import frame
from taskorder.ui.checks import agreement_view, disagreements
from taskorder.ui.confirming import confirmed
from taskorder.workspace import forms, people, records
from taskorder.workspace.checks import rechecking, ruling
from taskorder.workspace.forms import StoredForm

_SOURCES = {"Entered here": records.ENTERED, "All, with the imported ones": records.EVERY}


def show(form: StoredForm) -> None:
    workspace = frame.workspace()
    st.write(
        "Another person answers a saved record again, and sees neither the first answers nor any suggestion. "
        "The record keeps its first answers until a lead has settled the differences."
    )
    if not frame.may(Role.ADMIN):
        agreement_view.show(form)
        return
    unsettled = ruling.count(workspace, form.id)
    titles = {"ask": "Which records", "settle": "Disagreements", "agreement": "Agreement"}
    view = st.segmented_control(
        "View",
        titles,
        default="settle" if unsettled else "ask",
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        key=f"second-answers-{form.id}",
        persist_state="session",
    )
    with frame.attempt():
        {"ask": _ask, "settle": disagreements.show, "agreement": agreement_view.show}[view](form)


def _ask(form: StoredForm) -> None:
    workspace = frame.workspace()
    if len(people.everyone(workspace)) < 2:
        frame.notice("It takes two accounts to give a record to another person. Add them under Forms → People.")
    with st.form(f"recheck-share-{form.id}"), st.container(horizontal=True, vertical_alignment="bottom"):
        old = 100.0 * form.form.settings.recheck_share
        percent = st.number_input("Of the records saved from now on, in %", 0.0, 100.0, old, 5.0, "%g", width=300)
        if st.form_submit_button("Save"):
            if percent != old:
                forms.edit_settings(workspace, form.id, recheck_share=percent / 100)
            frame.done(f"{percent:g}% of the records that people save will be answered again. Chance picks them.")
    with st.form(f"recheck-draw-{form.id}"), st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("Of those saved so far, this many", 1, rechecking.MOST_AT_ONCE, 50, 10, width=300)
        source = st.selectbox("Among", _SOURCES, width=260)
        if st.form_submit_button("Draw them"):
            drawn = rechecking.draw(workspace, form.id, _SOURCES[source], count)
            short = " No more of these are left that have not had a second answer." * (drawn < count)
            frame.done(f"Drew {counted(drawn, 'record')} at random.{short}")
    st.caption("To pick one yourself, open it under Saved.")
    if waiting := rechecking.count_waiting(workspace, form.id):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Waiting for a second answer: {waiting:,}. People get them with “Take the next” on the Fill page.")
            question = "Take back those that nobody has begun? Their records stay as they are."
            if confirmed("Take them back", question, (form.id, waiting), yes="Yes, take them back"):
                frame.done(f"Took back {counted(rechecking.withdraw_waiting(workspace, form.id), 'record')}.")
