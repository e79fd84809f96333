"""A form's changesets, each with its Undo."""

from collections.abc import Collection

import streamlit as st

from taskorder.changes.change import FILES, Act
from taskorder.changes.changeset import Changeset, Count
from taskorder.team.person import Role
from taskorder.ui import frame
from taskorder.ui.confirming import confirmed
from taskorder.ui.downloads import download
from taskorder.workspace import learning
from taskorder.workspace.backlog import runs
from taskorder.workspace.changesets import erasing, listing, reverting
from taskorder.workspace.changesets.listing import Listed
from taskorder.workspace.forms import StoredForm

PAGE_SIZE = 20
_GROUPS = {
    "All": listing.LISTED_ACTS,
    "Files": FILES,
    "By people": {Act.SAVE, Act.DELETION, Act.UNDELETION, Act.KEEP, Act.TAKE, Act.RULING, Act.ERASURE},
    "Coding and bulk review": {Act.CODING, Act.REVIEW},
    "API": {Act.POST, Act.PUT, Act.QUEUE_POST},
}


def show(form: StoredForm) -> None:
    whose = "Everything that has changed this form's records" if frame.may(Role.ADMIN) else "What you have changed here"
    st.write(f"{whose}, newest first. Undo leaves each record as it would be had that one never happened.")
    group = st.segmented_control(
        "Which changes", list(_GROUPS), default="All", required=True, label_visibility="collapsed", key="changes-group"
    )
    if not show_some(form, _GROUPS[group]):
        st.info("Nothing of this kind has happened yet.")


def show_some(form: StoredForm, acts: Collection[Act], title: str = "", page_size: int = PAGE_SIZE) -> bool:
    """Show the changesets of some acts, and tell whether there are any. Only an admin sees those of other people."""
    key = f"changes-offset-{form.id}-{sorted(acts)}"
    offset = st.session_state.get(key, 0)
    author = None if frame.may(Role.ADMIN) else frame.person().name
    found = listing.newest(frame.workspace(), form.id, acts, most=page_size + 1, offset=offset, author=author)
    if found and title:
        st.subheader(title, anchor=False)
    for listed in found[:page_size]:
        with st.container(border=True, gap="xsmall", key=f"changeset-{listed.changeset.id}"), frame.attempt():
            _show_one(form, listed)
    with st.container(horizontal=True):
        for label, step, is_there in (("Newer", -page_size, offset), ("Older", page_size, found[page_size:])):
            if is_there:
                st.button(label, f"{label}-{key}", on_click=st.session_state.update, args=({key: offset + step},))
    return bool(found)


def latest_state(form: StoredForm, acts: Collection[Act]) -> object:
    """Return something that changes when one of these acts is done or undone."""
    found = listing.newest(frame.workspace(), form.id, acts, most=PAGE_SIZE)
    return [(listed.changeset.id, listed.changeset.state) for listed in found]


def undo(form: StoredForm, listed: Listed) -> str:
    """Undo a changeset, and say what that did."""
    with st.spinner("Undoing"):
        undone = reverting.revert(frame.workspace(), form.id, listed.changeset.id, frame.person().name)
    learning.keep_up(frame.workspace(), form.id)
    return str(undone)


def asks_to_undo(listed: Listed) -> bool:
    has_added = listed.changeset.act in (Act.FILE, Act.POST) and listed.changeset.counts[Count.ADDED]
    deletions = " The records that it added move to Deleted." if has_added else ""
    question = f"Undo this? {listed.summary}.{deletions} What has been done since stays."
    return confirmed("Undo", question, ("changeset", listed.changeset.id), yes="Yes, undo")


def _show_one(form: StoredForm, listed: Listed) -> None:
    changeset = listed.changeset
    moment = changeset.made_at.astimezone(frame.time_zone())
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.text(f"{moment:%d %b %Y, %H:%M}", width=140)
        st.text(listed.summary + (f", by {changeset.author}" if changeset.author else ""), width="stretch")
        wants_undoing = listed.can_be_undone and asks_to_undo(listed)
        wants_finishing = listed.is_a_cut_off_erasure and frame.action(
            "Finish", Role.ADMIN, key=f"finish-{changeset.id}"
        )
    if listed.remark:
        st.text(listed.remark)
    if changeset.act is Act.CODING:
        _show_aftermath(form, changeset)
    frame.show_notes(changeset.details.notes, expanded=False)
    if wants_undoing:
        frame.done(f"Undone. {undo(form, listed)}")
    if wants_finishing:
        with st.spinner("Erasing"):
            erasing.finish(frame.workspace(), form.id)
        frame.done(f"The erasing is finished. {erasing.WHAT_IS_LEFT}")


def _show_aftermath(form: StoredForm, run: Changeset) -> None:
    """Wherever a run states its precision, what people have found since stands beside it."""
    workspace = frame.workspace()
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        found = runs.aftermath(workspace, run)
        if runs.has_missed(run, found):
            st.badge("Missed", color="red")
        if found.seen or not run.is_undone:
            st.text(runs.since(form.form, run, found), width="stretch")
        file_name = f"{form.form.name} run {run.id}.txt"
        download("Download the report", lambda: runs.report(workspace, run.id).encode(errors="replace"), file_name)
