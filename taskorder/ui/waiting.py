"""Showing a job's progress in place of what it will produce."""

from collections.abc import Callable
from typing import Any, Protocol

import streamlit as st

from taskorder import jobs
from taskorder.ui import frame
from taskorder.workspace import models, open_workspace
from taskorder.workspace.forms import StoredForm


class Starter(Protocol):
    def __call__(self, again: bool = False) -> jobs.Job: ...


def until_trained(form: StoredForm) -> None:
    if form.order is None:
        explanation = "This form is learning from its past records. That happens once, and the result is kept."
        until_done(lambda again=False: models.ensure_training(open_workspace(), form.id, again), explanation)
        st.rerun()  # it finished just now, so `form` is out of date


def until_done(ensure: Starter, explanation: str) -> Any:
    """The job's result. Until there is one, the page ends here."""
    job = ensure()
    if job.state is jobs.State.RUNNING:
        with st.container(border=True):
            st.write(explanation)
            _follow(ensure)
        st.stop()
    if job.state is not jobs.State.DONE:
        frame.problem(job.message)
        if st.button("Start again", type="primary"):
            ensure(again=True)
            st.rerun()
        st.stop()
    return job.result


@st.fragment(run_every=0.5)
def _follow(ensure: Callable[[], jobs.Job]) -> None:
    job = ensure()
    if job.state is not jobs.State.RUNNING:
        st.rerun()
    st.progress(min(job.progress, 1.0), job.message)
    st.button("Cancel", on_click=jobs.cancel, args=(open_workspace(), job))
