"""Coding the queue: what a run would do, its progress, and the runs so far."""

import streamlit as st

from taskorder.changes.change import Act
from taskorder.errors import counted
from taskorder.suggesting.sureness import SPOT_CHECK_SHARE
from taskorder.team.job import State
from taskorder.team.person import Role
from taskorder.ui import frame, waiting
from taskorder.ui.records import changeset_list
from taskorder.workspace import learning, queue
from taskorder.workspace.backlog import coding
from taskorder.workspace.backlog.coding import Expectation
from taskorder.workspace.forms import StoredForm

_LISTED_RUNS = 3


def show(form: StoredForm) -> None:
    workspace = frame.workspace()
    is_waiting = queue.count(workspace, form.id) > 0
    if not frame.may(Role.ADMIN) or not (is_waiting or coding.has_run(workspace, form.id)):
        return
    with st.container(border=True):
        st.subheader("Code the queue", anchor=False)
        job = coding.job_of(workspace, form.id)
        if job and job.state is State.RUNNING:
            st.write("People can go on working meanwhile, and you can leave this page.")
            waiting.follow(lambda: coding.job_of(workspace, form.id), Role.ADMIN)
            return
        if job and job.state is not State.DONE:
            frame.notice(f"The work stopped before its end. What it had done stays. {job.message}")
        if is_waiting:
            _offer(form)
        changeset_list.show_some(form, [Act.CODING], page_size=_LISTED_RUNS)


def _offer_an_order(form: StoredForm) -> None:
    workspace = frame.workspace()
    why = "Those are the ones in which the form expects most mistakes. Priorities still come first."
    if st.button("Serve first what teaches most", help=why):
        coding.start_ranking(workspace, form.id, by_doubt=True)
        st.rerun()
    if coding.is_ranked(workspace, form.id) and st.button("Serve the oldest first again"):
        coding.start_ranking(workspace, form.id, by_doubt=False)
        st.rerun()


def _offer(form: StoredForm) -> None:
    training = learning.keep_up(frame.workspace(), form.id)
    if form.row.model_id is None and training and training.state is State.RUNNING:
        st.write("The form is still learning from its records.")
        waiting.follow_training(form)
        return
    with st.spinner("Trying a sample"):
        expected = coding.expectation(frame.workspace(), form)
    st.write(_forecast(expected, form.form.settings.precision))
    if expected.answers:
        st.caption(
            "The aim rests on past answers. If lists or habits have changed since, far fewer can be right: let people "
            "finish some of the queue first."
        )
    saves_unseen = expected.whole > 0 and st.checkbox(
        f"Save the records that are sure throughout with no one looking (about {expected.whole:,})",
        help="They are marked as coded automatically, wherever they appear, and the form does not learn from them.",
    )
    with st.container(horizontal=True):
        if expected.answers and frame.action("Code the queue", Role.ADMIN, primary=True):
            coding.start(frame.workspace(), form.id, frame.person().name, saves_unseen)
            st.rerun()
        _offer_an_order(form)


def _forecast(expected: Expectation, precision: float) -> str:
    if not expected.blanks:
        return "There is nothing to code: no waiting record that nobody has begun has a blank that gets suggestions."
    if not expected.answers:
        return (
            f"None of the blanks is sure at a precision of {100 * precision:g}%. That takes more checked records, "
            "or a lower precision in the form's settings."
        )
    return (
        f"The form expects to fill in about **{expected.answers:,} of {expected.blanks:,} blanks** "
        f"({expected.answers / expected.blanks:.0%}) in {counted(expected.records, 'waiting record')}, aiming at "
        f"{100 * precision:g}% of them exactly right. People are asked the rest, and confirm the coded answers when "
        f"they save. One record in {1 / SPOT_CHECK_SHARE:.0f} is left uncoded, as a spot check."
    )
