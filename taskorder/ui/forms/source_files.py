"""The files that a form was made from, and adding another."""

import streamlit as st

from taskorder.ui import frame, uploads
from taskorder.workspace import forms, importing, learning
from taskorder.workspace.forms import StoredForm

_PURPOSES = {False: "Finished records, to learn from", True: "Partly filled records, for the queue"}


def show(stored: StoredForm) -> None:
    workspace = frame.workspace()
    sources = forms.sources(workspace, stored.id)
    with frame.attempt():
        uploaded = uploads.ask_table("Add a file with this form's columns", f"more-{stored.id}-{len(sources)}")
        queued = st.radio("It holds", _PURPOSES, format_func=_PURPOSES.__getitem__, horizontal=True)
        options = uploads.ask_options(f"more-{stored.id}")
        if st.button("Add the records", type="primary", disabled=uploaded is None) and uploaded:
            with st.spinner("Reading and storing the records"):
                done = importing.add_file(workspace, stored.id, uploaded[1], options, frame.person().name, queued)
            learning.keep_up(workspace, stored.id)
            frame.done(f"Records added{' to the queue' * queued}: {done.added:,}.", done.notes)
    if sources:
        st.subheader("Imported so far", anchor=False)
    for source in reversed(sources):
        st.text(
            f"{source.file_name}: {source.records:,} "
            f"records{' for the queue' * source.digest.startswith(importing.QUEUED)}, {source.imported_at:%d %b %Y}"
        )
        frame.show_notes(source.notes, expanded=False)
