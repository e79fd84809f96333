"""The files that a form's records come from: adding another, settling its conflicts, and undoing one."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from taskorder.changes.change import FILES, Act
from taskorder.errors import counted
from taskorder.tables.options import NO_ID, ReadOptions
from taskorder.ui import frame, uploads
from taskorder.ui.confirming import confirmed
from taskorder.ui.records import changeset_list, documents
from taskorder.ui.records.answer_words import as_text
from taskorder.workspace import importing, learning
from taskorder.workspace.changesets import conflicts
from taskorder.workspace.changesets.reports import ImportReport
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.updates.ids import DoubtfulIdError

_PURPOSES = {False: "Finished records, to learn from", True: "Partly filled records, for the queue"}
_REPEATS = {False: "Add them too", True: "Leave them out"}
_NAMED_CONFLICTS = 3
_PREVIEW = "import-preview"


def show(stored: StoredForm) -> None:
    with frame.attempt():
        _add_a_file(stored, f"more-{stored.id}")
    if stored.form.document_fields:
        st.caption("To bring its documents too, put the table and them into one zip file.")
        with frame.attempt():
            documents.offer_to_queue(stored)
        documents.show_reading(stored)
    with frame.attempt():
        _settle_conflicts(stored)
    changeset_list.show_some(stored, FILES, "Imported so far")


def _add_a_file(stored: StoredForm, key: str) -> None:
    workspace = frame.workspace()
    uploaded = uploads.ask_table("Add a file with this form's columns", key)
    queued = st.radio("It holds", _PURPOSES, format_func=_PURPOSES.__getitem__, horizontal=True)
    wished = uploads.ask_options(key)
    if uploaded is None:
        return
    upload_id, file = uploaded
    if (options := _ask_about_the_id(upload_id, wished)) is None:
        st.caption("Nothing is imported until you have chosen.")
        return
    choices = {"queue": queued, "skips_repeats": st.session_state.get(f"repeats-{upload_id}", False)}
    asked = (upload_id, options, choices, changeset_list.latest_state(stored, FILES))
    if st.session_state.get(_PREVIEW, (None,))[0] != asked:
        try:
            with st.spinner("Comparing the file with the form's records"):
                st.session_state[_PREVIEW] = asked, importing.preview(workspace, stored.id, file, options, **choices)
        except DoubtfulIdError as doubt:
            st.session_state[f"doubt-{upload_id}"] = doubt
            st.rerun()
    report: ImportReport = st.session_state[_PREVIEW][1]
    _preview(report)
    if report.repeats:
        question = f"{counted(report.repeats, 'row')} without an id, just like records that are here already"
        st.radio(question, _REPEATS, format_func=_REPEATS.__getitem__, key=f"repeats-{upload_id}", horizontal=True)
    label = "Add and update the records" if report.added < report.rows and not queued else "Add the records"
    if st.button(label, type="primary", disabled=not report.rows):
        with st.spinner("Storing the records"):
            done = importing.add_file(workspace, stored.id, file, options, frame.person().name, **choices).report
        del st.session_state[_PREVIEW]
        uploads.forget(key)
        learning.keep_up(workspace, stored.id)
        frame.done(done.summary("the queue" if queued else f"“{stored.form.name}”"), done.notes)


def _ask_about_the_id(upload_id: str, options: ReadOptions) -> ReadOptions | None:
    """Where rows look like other records than those with their ids, nothing goes on until the person says which."""
    doubt: DoubtfulIdError | None = st.session_state.get(f"doubt-{upload_id}")
    if doubt is None:
        return options
    frame.notice(doubt.finding, ":orange[:material/warning:]")
    ways = {
        NO_ID: "They are different records. Add them, and stop telling records apart by that column.",
        doubt.column: "They are the same records. Update them.",
    }
    offered = list(ways) if doubt.may_be_the_same else [NO_ID]
    way = st.radio("What are these rows?", offered, None, ways.__getitem__, key=f"id-{upload_id}")
    return None if way is None else replace(options, id=way)


def _preview(report: ImportReport) -> None:
    is_queued = report.act is Act.QUEUE_FILE
    counts = {"To queue" if is_queued else "To add": report.added}
    if report.form.id_field and not is_queued:
        counts |= {"To change": report.changed, "Conflicts to settle": report.conflicts}
    counts["To leave as they are"] = report.left
    for column, (label, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(label, f"{count:,}", border=True)
    if report.examples:
        rows = [
            [name, field.title, as_text(field, old), as_text(field, new)] for name, (field, old, new) in report.examples
        ]
        with st.expander("What changes" if len(dict(report.examples)) == report.changed else "The first changes"):
            st.dataframe(pd.DataFrame(rows, columns=["Id", "Field", "Now", "Afterwards"]), hide_index=True)
    frame.show_notes(report.notes)


def _settle_conflicts(stored: StoredForm) -> None:
    workspace = frame.workspace()
    if not (listed := conflicts.unsettled(workspace, stored.id)):
        return
    st.subheader("Conflicts", anchor=False)
    st.write("These answers were changed both here and in the source. The one given here stands until you choose.")
    rows = [
        [own.name, own.field.title, *(as_text(own.field, side) or "(none)" for side in own.conflict)] for own in listed
    ]
    # The keys name what is listed, so that a click does nothing to a list that has changed since it was seen.
    key = f"conflicts-{hash(repr(rows))}"
    table = pd.DataFrame(rows, columns=["Id", "Field", "Given here", "Imported"])
    picked = st.dataframe(table, hide_index=True, key=key, on_select="rerun").selection.rows
    chosen = [listed[at] for at in picked] or listed
    which = f"{len(chosen):,} selected" if picked else f"all {len(chosen):,}"
    named = ", ".join(f"“{own.field.title}” of {own.name}" for own in chosen[:_NAMED_CONFLICTS])
    named += f" and {len(chosen) - _NAMED_CONFLICTS:,} more" if len(chosen) > _NAMED_CONFLICTS else ""
    subject = (stored.id, key, picked)
    with st.container(horizontal=True):
        keep, take = (
            confirmed(f"{verb} {side} ({which})", f"{verb} {side} for {named}?", subject, yes=f"Yes, {verb.lower()}")
            for verb, side in (("Keep", "what was given here"), ("Take", "the imported answer"))
        )
    if keep or take:
        settled = conflicts.settle(workspace, stored.id, chosen, frame.person().name, takes_imported=take)
        left = " ".join(f"Not settled, {refusal}" for refusal in settled.refusals[:_NAMED_CONFLICTS])
        outcome = "the imported answer" if take else "the answer given here"
        frame.done(f"Settled {counted(settled.count, 'conflict')} for {outcome}. {left}".strip())
