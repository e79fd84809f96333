"""Showing a job's progress in place of what it will produce."""

from collections.abc import Callable
from typing import Any, Protocol

import streamlit as st

from taskorder.team.job import Job, State
from taskorder.team.person import Role
from taskorder.ui import frame
from taskorder.workspace import forms, jobs, learning
from taskorder.workspace.forms import StoredForm


class Starter(Protocol):
    def __call__(self, again: bool = False) -> Job: ...


def until_trained(form: StoredForm) -> None:
    """Hold the page during a form's first training. If that fails, it goes on."""
    if show_first_training(form, "That happens once, and the result is kept."):
        st.stop()


def show_first_training(form: StoredForm, meanwhile: str) -> bool:
    """Show how far it has come, or why it failed. Tell whether it is running."""
    workspace = frame.workspace()
    job = learning.keep_up(workspace, form.id)
    if form.row.model_id is not None or job is None:
        return False
    if job.state is State.RUNNING and not learning.is_in_use(workspace, form.id):
        with st.container(border=True, gap="xsmall"):
            st.write(f"This form is learning from its past records. {meanwhile}")
            follow_training(form)
        return True
    if job.state is State.DONE and forms.get(workspace, form.id).row.model_id is not None:
        st.rerun()  # it finished just now, so `form` is out of date
    if job.state in (State.FAILED, State.CANCELLED):
        frame.problem(f"This form has not learned from its records, and suggests what was used most. {job.message}")
        if frame.action("Start again", Role.ADMIN):
            learning.start(workspace, form.id)
            st.rerun()
    return False


def until_done(ensure: Starter, explanation: str) -> Any:
    """The job's result. Until there is one, the page ends here."""
    job = ensure()
    if job.state is State.RUNNING:
        with st.container(border=True):
            st.write(explanation)
            follow(ensure, Role.ANALYST)
        st.stop()
    if job.state is not State.DONE:
        frame.problem(job.message)
        if frame.action("Start again", Role.ANALYST, primary=True):
            ensure(again=True)
            st.rerun()
        st.stop()
    return job.result


def follow_training(form: StoredForm) -> None:
    follow(lambda: learning.keep_up(frame.workspace(), form.id), Role.ADMIN, "Stop learning")


@st.fragment(run_every=0.5)
def follow(find: Callable[[], Job | None], cancelled_by: Role, to_stop: str = "Cancel") -> None:
    """A running job's progress. The page is drawn anew when it ends."""
    with frame.attempt():
        job = find()
        if job is None or job.state is not State.RUNNING:
            st.rerun()
        st.progress(min(job.progress, 1.0), job.message)
        if frame.action(to_stop, cancelled_by, key=f"cancel-{job.run}"):
            jobs.cancel(frame.workspace(), job)
            st.rerun()
