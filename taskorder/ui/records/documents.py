"""Documents on the Records and Forms pages: adding many, following their reading, and showing one."""

import html
from urllib.parse import quote

import pandas as pd
import streamlit as st

from taskorder.documents.bundles import Bundle, Uploads, Zip
from taskorder.documents.formats import Format
from taskorder.errors import counted
from taskorder.forms.answers import Answer
from taskorder.forms.kinds.document import digest_in, file_name
from taskorder.team.person import Role
from taskorder.ui import frame
from taskorder.workspace import learning
from taskorder.workspace.documents import adding, keeping, reading
from taskorder.workspace.forms import StoredForm

_ADDED = "documents-added"
_SHOWN_CHARACTERS = 5_000


def offer_to_queue(form: StoredForm) -> None:
    uploads = st.file_uploader(
        "Add documents of up to 50 MB each, or zip files of them. Each document becomes a record in the queue.",
        help="PDF, JPEG, PNG, TIFF or text files",
        accept_multiple_files=True,
        key=f"documents-{form.id}-{st.session_state.get(_ADDED, 0)}",
    )
    if not uploads or not frame.action("Add to the queue", Role.ADMIN, primary=True):
        return
    bundles: list[Bundle] = [
        Zip(own.getvalue(), own.name) if own.name.lower().endswith(".zip") else Uploads({own.name: own.getvalue()})
        for own in uploads
    ]
    name = uploads[0].name + f" and {counted(len(uploads) - 1, 'other file')}" * (len(uploads) > 1)
    bar = st.progress(0.0)

    def progress(share: float, activity: str) -> None:
        bar.progress(share, activity)

    report = adding.to_queue(frame.workspace(), form.id, bundles, name, frame.person().name, progress=progress)
    reading.keep_up(frame.workspace())
    learning.keep_up(frame.workspace(), form.id)
    st.session_state[_ADDED] = st.session_state.get(_ADDED, 0) + 1
    frame.done(f"{report.summary('the queue')} Take them on the Fill page.", report.notes)


def show_reading(form: StoredForm) -> None:
    """Show how far the reading has come, and which of the form's documents could not be read."""
    is_reading = reading.keep_up(frame.workspace()) is not None
    with st.container():  # always there, so that what follows keeps its place and its state
        st.fragment(_reading_so_far, run_every=1 if is_reading else None)(form)


def _reading_so_far(form: StoredForm) -> None:
    workspace = frame.workspace()
    with st.container(), frame.attempt():
        if job := reading.keep_up(workspace):
            st.progress(min(job.progress, 1.0), job.message)
    if not (failed := keeping.unreadable(workspace, form.id, form.form)):
        return
    with st.expander(f"{counted(len(failed), 'document')} could not be read", True, icon=":material/warning:"):
        st.write("You can still type their records, and download each file there.")
        rows = [["In the queue" if own.is_queued else str(own.record_id), own.name, own.problem] for own in failed]
        st.dataframe(pd.DataFrame(rows, columns=["Record", "File", "Problem"]), hide_index=True)
        if frame.action("Try to read them again", Role.ADMIN):
            reading.retry(workspace, [own.digest for own in failed])
            st.rerun()


def show_one(answer: Answer, key: str) -> None:
    """Show a record's document, a page at a time."""
    workspace = frame.workspace()
    digest = digest_in(answer)
    if digest is None or (state := keeping.states(workspace, [digest]).get(digest)) is None:
        return
    name = file_name(str(answer))
    address = f"/ui/documents/{digest}"
    st.html(f'<a href="{address}/file/{quote(name, safe="")}" download>Download {html.escape(name)}</a>')
    if state.problem:
        frame.problem(state.problem)
    if (transcript := keeping.transcript_of(workspace, digest)) is None:
        return
    if state.format is Format.TEXT:
        st.html(f'<pre class="document-text">{html.escape(transcript.text[:_SHOWN_CHARACTERS])}</pre>')
        return
    count = len(transcript.pages)
    number = st.pagination(count, key=f"document-{key}-{digest}") if count > 1 else 1
    st.html(f'<img class="document-page" src="{address}/pages/{number}" alt="Page {number} of the document">')
