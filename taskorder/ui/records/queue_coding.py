"""Coding the queue: its sample, what that vouches for, and the runs so far."""

from collections import Counter
from functools import partial

import pandas as pd
import streamlit as st

from taskorder.changes.change import Act
from taskorder.changes.changeset import ChangesetState
from taskorder.errors import counted
from taskorder.suggesting.backlog import reports
from taskorder.suggesting.backlog.judging import LARGEST_SAMPLE, LOOK_EVERY
from taskorder.team.job import State
from taskorder.team.person import Role
from taskorder.ui import frame, waiting
from taskorder.ui.confirming import confirmed
from taskorder.ui.records import changeset_list
from taskorder.workspace import learning, queue
from taskorder.workspace.backlog import coding, proposing, ranking, sampling
from taskorder.workspace.backlog.sampling import Answered, Status
from taskorder.workspace.forms import StoredForm

_LISTED_RUNS = 3


def show(form: StoredForm) -> None:
    workspace = frame.workspace()
    if not frame.may(Role.ADMIN):
        return
    waiting_records = queue.count(workspace, form.id)
    if not (queue.count_open(workspace, form.id) or coding.has_run(workspace, form.id)):
        return
    with st.container(border=True, key="coding"):
        st.subheader("Code the queue", anchor=False)
        job = proposing.job_of(workspace, form.id)
        if job and job.state is State.RUNNING:
            st.write("People can go on working meanwhile, and you can leave this page.")
            waiting.follow(partial(proposing.job_of, workspace, form.id), Role.ADMIN)
            return
        with frame.attempt():
            if job and job.state is not State.DONE:
                frame.notice(f"The last step stopped before its end. {job.message}")
            if status := sampling.status(workspace, form.id):
                _show_sample(form, status, waiting_records)
            elif waiting_records:
                _offer_a_sample(form, waiting_records)
        changeset_list.show_some(form, [Act.CODING], page_size=_LISTED_RUNS)


def _offer_a_sample(form: StoredForm, waiting_records: int) -> None:
    training = learning.keep_up(frame.workspace(), form.id)
    if form.row.model_id is None and training and training.state is State.RUNNING:
        st.write("The form is still learning from its records.")
        waiting.follow_training(form)
        return
    st.write(
        "The form can fill in blanks by itself, once people have shown how often it is right on these very records. "
        "So they first answer a random sample of the queue, with no suggestions. Those are finished records like any "
        f"other. The form then fills in only what is at least **{100 * form.form.settings.precision:g}% right**."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if waiting_records > LOOK_EVERY:
            usual = _usual_size(waiting_records)
            size = st.number_input("Records in the sample", LOOK_EVERY, LARGEST_SAMPLE, usual, LOOK_EVERY, width=200)
            if frame.action("Draw a sample", Role.ADMIN, primary=True):
                sampling.start(frame.workspace(), form.id, size)
                st.rerun()
        _offer_an_order(form)
    if waiting_records <= LOOK_EVERY:
        st.caption(f"A sample has at least {LOOK_EVERY} records, so this queue is too short. Try Review in bulk.")
    else:
        st.caption("You can add to the sample later. The share that must be right is set under Forms → Learning.")


def _usual_size(waiting_records: int) -> int:
    return min(sampling.USUAL_SIZE, max(waiting_records // 2 // LOOK_EVERY, 1) * LOOK_EVERY)


def _show_sample(form: StoredForm, status: Status, waiting_records: int) -> None:
    workspace = frame.workspace()
    sample, evidence = status.sample, status.evidence
    run = coding.run_on(workspace, form.id, sample)
    if run is None:
        _follow_answers(form.id, sample.size, status.answered)
        _show_outlook(form, status)
    elif run.state is ChangesetState.DONE:
        st.write("The queue is coded. People are asked the rest, and they see each coded answer before they save.")
    if uncovered := max(waiting_records - status.rest - status.answered.open, 0):
        st.caption(f"A run leaves out {counted(uncovered, 'record')} that came, changed or were begun after the draw.")
    may_run = bool(status.fillable) if run is None else run.state is ChangesetState.APPLYING
    saves_unseen = may_run and st.checkbox(
        "Save a record with no one looking if all its blanks get filled",
        help="It is marked as coded automatically wherever it appears, and the form does not learn from it.",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if may_run and frame.action("Code the queue", Role.ADMIN, primary=True):
            coding.start(workspace, form.id, frame.person().name, saves_unseen)
            st.rerun()
        if run is None and status.may_grow and frame.action(f"Draw {LOOK_EVERY} more", Role.ADMIN):
            sampling.enlarge(workspace, form.id, sample)
            st.rerun()
        given_up = "Its answered records stay finished, but no run can rest on them any more."
        question = f"Put a new sample of {_usual_size(waiting_records)} in the place of this one? {given_up}"
        if waiting_records > LOOK_EVERY and confirmed("Fresh sample", question, sample.id, yes="Yes, draw it"):
            sampling.start(workspace, form.id, _usual_size(waiting_records))
            st.rerun()
        if confirmed("End the sample", f"End this sample? {given_up}", sample.id, yes="Yes, end it"):
            sampling.end(workspace, form.id)
            st.rerun()
        _offer_an_order(form)
    if run is None and evidence.finding().checked:
        with st.expander("The sample, field by field"):
            table = pd.DataFrame(reports.rows(form.form, evidence, Counter()), columns=reports.COLUMNS)
            st.dataframe(table.drop(columns="Filled"), hide_index=True, height="content")


@st.fragment(run_every=2)
def _follow_answers(form_id: int, size: int, shown: Answered) -> None:
    with frame.attempt():
        answered = sampling.answered(frame.workspace(), form_id)
        if answered.judged_up_to != shown.judged_up_to:
            st.rerun()
        hint = " People get these first when they press “Take the next” on the Fill page." * bool(answered.open)
        done = f"People have answered {answered.records:,} of the sample's {size:,} records.{hint}"
        st.progress(1 - answered.open / size, done)


def _show_outlook(form: StoredForm, status: Status) -> None:
    def of_blanks(count: int) -> str:
        return f"{count:,} ({count / status.blanks:.0%})" if count else "0"

    evidence = status.evidence
    with st.container(horizontal=True):
        among = f"Of {counted(status.blanks, 'blank')} in {counted(status.rest, 'record')} outside the sample."
        st.metric("Blanks that can be filled now", of_blanks(status.fillable), help=among, border=True)
        for more, count in status.forecasts.items() if status.answered.open or status.may_grow else ():
            gain = f"{count - status.fillable:+,}" if count > status.fillable else None
            guess = "An estimate, from how sure the form is and how the sample has gone so far."
            st.metric(
                f"Likely with {more:,} more answered",
                of_blanks(max(count, status.fillable)),
                gain,
                help=guess,
                border=True,
            )
    if evidence.sampled:
        st.text(reports.verdict(form.form, evidence))
    if evidence.confidence is None and reports.has_fallen_short(evidence):
        st.write(
            "If habits or lists have changed, the form has been learning from these answers. A fresh sample tests that."
        )
    if (precision := evidence.basis.precision) != form.form.settings.precision:
        st.caption(f"This sample tests {100 * precision:g}%, as the form asked then. Another share takes a fresh one.")
    if status.answered.open:
        st.caption(
            f"The sample is judged after each {LOOK_EVERY} records, in the order in which they were drawn. "
            "One that is parked or still in work holds that up. You may look as often as you like."
        )


def _offer_an_order(form: StoredForm) -> None:
    workspace = frame.workspace()
    why = "Those are the ones in which the form expects most mistakes. A sample and priorities still come first."
    if st.button("Serve first what teaches most", help=why):
        ranking.start(workspace, form.id, by_doubt=True)
        st.rerun()
    if ranking.is_ranked(workspace, form.id) and st.button("Serve the oldest first again"):
        ranking.start(workspace, form.id, by_doubt=False)
        st.rerun()
