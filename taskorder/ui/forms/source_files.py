"""The files that a form was made from: adding another, settling its clashes, and undoing one."""

import pandas as pd
import streamlit as st

from taskorder.errors import counted
from taskorder.ui import frame, uploads
from taskorder.ui.confirming import confirmed
from taskorder.ui.records.record_details import as_text
from taskorder.workspace import forms, importing, learning
from taskorder.workspace.forms import Source, StoredForm
from taskorder.workspace.updates import clashes, undoing, wording
from taskorder.workspace.updates.planning import ImportPlan

_PURPOSES = {False: "Finished records, to learn from", True: "Partly filled records, for the queue"}
_REPEATS = {False: "Add them too", True: "Leave them out"}
_LISTED_FILES = 30
_NAMED_CLASHES = 3


def show(stored: StoredForm) -> None:
    sources = forms.sources(frame.workspace(), stored.id)
    with frame.attempt():
        _add_a_file(stored, f"more-{stored.id}-{hash(tuple(source.digest for source in sources))}")
    _settle_clashes(stored)
    if sources:
        st.subheader("Imported so far", anchor=False)
    is_cut = len(sources) > _LISTED_FILES and not st.toggle(f"Show all {len(sources):,} files")
    for source in reversed(sources[-_LISTED_FILES:] if is_cut else sources):
        _imported(stored, source)


def _add_a_file(stored: StoredForm, key: str) -> None:
    workspace = frame.workspace()
    uploaded = uploads.ask_table("Add a file with this form's columns", key)
    queued = st.radio("It holds", _PURPOSES, format_func=_PURPOSES.__getitem__, horizontal=True)
    options = uploads.ask_options(f"more-{stored.id}")
    if uploaded is None:
        return
    upload_id, file = uploaded
    skips_repeats = st.session_state.get(f"repeats-{upload_id}", False)
    asked = (upload_id, options, queued, skips_repeats)
    if st.session_state.get("import-plan", (None,))[0] != asked:
        with st.spinner("Comparing the file with the form's records"):
            plan = importing.preview(workspace, stored.id, file, options, queued, skips_repeats)
        st.session_state["import-plan"] = asked, plan
    plan = st.session_state["import-plan"][1]
    _preview(plan, queued)
    if plan.repeats:
        question = f"{counted(plan.repeats, 'row')} without an id, just like records that are here already"
        st.radio(question, _REPEATS, format_func=_REPEATS.__getitem__, key=f"repeats-{upload_id}", horizontal=True)
    label = "Add and update the records" if plan.merged else "Add the records"
    if st.button(label, type="primary", disabled=not (plan.added or plan.merged)):
        with st.spinner("Storing the records"):
            done = importing.add_file(workspace, stored.id, file, options, frame.person().name, queued, skips_repeats)
        del st.session_state["import-plan"]
        learning.keep_up(workspace, stored.id)
        added = f"Records added{' to the queue' if queued else ''}: {done.added:,}."
        frame.done(" ".join([added, *wording.besides_adding(done.changed, done.left, done.clashes)]), done.notes)


def _preview(plan: ImportPlan, queued: bool) -> None:
    counts = {"To queue" if queued else "To add": len(plan.added)}
    if plan.records.form.id_field and not queued:
        counts |= {"To change": plan.changed, "Clashes to settle": plan.clashes}
    counts["To leave"] = plan.left
    for column, (label, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(label, f"{count:,}", border=True)
    if plan.examples:
        rows = [
            [name, each.field.title, as_text(each.field, each.before), as_text(each.field, each.after)]
            for name, each in plan.examples
        ]
        with st.expander("What changes" if len(dict(plan.examples)) == plan.changed else "The first changes"):
            st.dataframe(pd.DataFrame(rows, columns=["Id", "Field", "Now", "In the file"]), hide_index=True)
    frame.show_notes(plan.notes)


def _settle_clashes(stored: StoredForm) -> None:
    workspace = frame.workspace()
    if not (disputes := clashes.unsettled(workspace, stored.id)):
        return
    st.subheader("Clashes", anchor=False)
    st.write("An import had another answer than a person gave here. The person's answer stands until you decide.")
    rows = [
        [each.name, each.field.title, as_text(each.field, each.ours) or "(none)", as_text(each.field, each.theirs)]
        for each in disputes
    ]
    # The keys name what is listed, so that a click does nothing to a list that has changed since it was seen.
    key = f"clashes-{hash(repr(rows))}"
    table = pd.DataFrame(rows, columns=["Id", "Field", "Given here", "Imported"])
    picked = st.dataframe(table, hide_index=True, key=key, on_select="rerun").selection.rows
    chosen = [disputes[at] for at in picked] or disputes
    which = f"{len(chosen):,} selected" if picked else f"all {len(chosen):,}"
    with st.container(horizontal=True):
        named = ", ".join(f"“{clash.field.title}” of {clash.name}" for clash in chosen[:_NAMED_CLASHES])
        named += f" and {len(chosen) - _NAMED_CLASHES:,} more" if len(chosen) > _NAMED_CLASHES else ""
        subject = (stored.id, key, picked)
        keep = confirmed(
            f"Keep what was given here ({which})", f"Keep what was given here for {named}?", subject, yes="Yes, keep"
        )
        take = confirmed(
            f"Take the imported answer ({which})", f"Take the imported answer for {named}?", subject, yes="Yes, take"
        )
    if keep or take:
        settled = clashes.settle(workspace, stored.id, chosen, take, frame.person().name)
        frame.done(f"Settled: {settled:,}." + (" Each record's history has its earlier answer." if take else ""))


def _imported(stored: StoredForm, source: Source) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.text(wording.of_source(source), width="stretch")
        question = (
            f"Undo the import of “{source.file_name}”? This takes back what the file added and changed. "
            "What people have done since stays."
        )
        wanted = confirmed("Undo", question, (stored.id, source.digest), yes="Undo this import")
    frame.show_notes(source.notes, expanded=False)
    if wanted:
        with st.spinner("Undoing the import"):
            undone = undoing.undo(frame.workspace(), stored.id, source, frame.person().name)
        learning.keep_up(frame.workspace(), stored.id)
        frame.done(wording.of_undoing(source, undone))
