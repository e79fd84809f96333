"""A form's training, the versions of its model, and the order that training proposes."""

from typing import NoReturn

import pandas as pd
import streamlit as st

from taskorder.evaluation import wording
from taskorder.ordering import rules
from taskorder.runtime.locations import bundled
from taskorder.team.job import State
from taskorder.ui import frame, waiting
from taskorder.ui.effort import saving_figure
from taskorder.ui.forms import learning_aids
from taskorder.workspace import forms, learning, models
from taskorder.workspace.analysis import orders
from taskorder.workspace.forms import StoredForm

TAB = "Learning"
OPEN_NEXT = "forms-view-next"


def go_to(made: StoredForm) -> NoReturn:
    st.query_params.from_dict({"form": made.form.name})
    st.session_state[OPEN_NEXT] = "Files" if made.form.document_fields else TAB
    next_step = " Add the documents that are to be keyed in." if made.form.document_fields else ""
    frame.done(f"The form “{made.form.name}” is made.{next_step}")


def show(stored: StoredForm) -> None:
    workspace = frame.workspace()
    job = learning.keep_up(workspace, stored.id)
    stored, versions = forms.get(workspace, stored.id), models.versions(workspace, stored.id)  # it may just have ended
    is_running = job is not None and job.state is State.RUNNING
    with st.container(border=True):
        if (current := versions.get(stored.row.model_id or 0)) and not current.is_young:
            saving_figure.show(stored)
        elif not is_running:
            st.write("This form learns from every record that is saved. From 20 records on, it learns an order too.")
        if is_running:
            st.write("Learning from the records. You can leave this page meanwhile.")
            waiting.follow_training(stored)
        elif job and job.state is not State.DONE:
            frame.problem(f"The last training did not finish. {job.message}")
        elif job and job.result and job.result["verdict"] == learning.NOTHING_NEW:
            st.caption("The last retraining found nothing new, so it made no new version.")
        with st.container(horizontal=True):
            if (current or not is_running) and st.button("Fill a record", type="primary", icon=":material/edit_note:"):
                st.switch_page(bundled("pages") / "fill.py", query_params={"form": stored.form.name})
            if not is_running and st.button("Retrain now", icon=":material/refresh:"):
                learning.start(workspace, stored.id)
                st.rerun()
    _proposal(stored)
    learning_aids.show_sureness(stored)
    learning_aids.show_encoder(stored, is_training=is_running)
    if versions:
        st.subheader("Versions", anchor=False)
        st.caption("A new version takes over only if it does no worse than the one in use.")
    for model_id, version in reversed(versions.items()):
        with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
            st.text(
                f"Version {version.number} · {version.trained_at:%d %b %Y, %H:%M} UTC · {version.records:,} records · "
                f"{version.kind} model{' with meaning' if version.encoder else ''}\n{version.verdict}",
                width="stretch",
            )
            if model_id == stored.row.model_id:
                st.badge("In use", icon=":material/check:", color="green")
            elif st.button("Use this version", f"use-{model_id}"):
                models.use(workspace, stored.id, version.number)
                frame.done(f"Version {version.number} is in use.")


def _proposal(stored: StoredForm) -> None:
    if (proposal := orders.proposal(frame.workspace(), stored)) is None:
        return
    offered, gain = {"Now": stored.order, "Proposed": proposal.order}, proposal.gain
    st.subheader("Training proposes a new order", anchor=False)
    st.write("People work by habit, so nothing changes until you accept.")
    st.write(f"In a quick trial it saves **{wording.points(gain.value)}** more effort. {wording.interval(gain)}")
    st.caption("The new order was chosen on the same records, which flatters it a little.")
    form = stored.form
    table = pd.DataFrame(
        {name: [form.fields[at].title for at in rules.asked(form, order)] for name, order in offered.items()}
    )
    st.dataframe(table.set_axis(range(1, len(table) + 1)), width=600, height="content")
    with st.container(horizontal=True):
        for label, name in (("Accept the new order", "Proposed"), ("Keep the order", "Now")):
            if st.button(label, f"order-{name}-{stored.id}-{offered[name]}"):  # a click is for the order that was seen
                forms.set_order(frame.workspace(), stored.id, offered[name])
                frame.done("New records are asked in the new order." if name == "Proposed" else "The order stays.")
