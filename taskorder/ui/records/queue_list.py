"""A form's queue: how it stands, its records, and what a lead does with them."""

import math
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from taskorder.changes import blanks
from taskorder.changes.task import Priority, Standing
from taskorder.errors import InputError, counted
from taskorder.forms.form import Form
from taskorder.team.person import Role
from taskorder.ui import frame
from taskorder.ui.confirming import confirmed
from taskorder.ui.records import documents, queue_coding, record_details
from taskorder.ui.records.answer_words import as_text
from taskorder.workspace import forms, people, queue
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.queue import Queued

PAGE_SIZE = 100
_ANYONE = "Anyone"
_BACK = {Standing.CLAIMED: "Release", Standing.PARKED: "Put back", Standing.REMOVED: "Put back"}


def show(form: StoredForm) -> None:
    workspace = frame.workspace()
    st.write(
        "The queue holds partly filled records. The Fill page hands each to one person, and asks only for its "
        "blanks. A lead adds a table of them on the Forms page, under Files."
    )
    if form.form.document_fields:
        with frame.attempt():
            if frame.may(Role.ADMIN):
                documents.offer_to_queue(form)
        documents.show_reading(form)
    if frame.may(Role.ADMIN) and form.form.id_field:
        _choose_blanks(form)
    if not queue.exists(workspace, form.id):
        return
    queue_coding.show(form)
    counts = {each: queue.count(workspace, form.id, each) for each in Standing}
    with st.container(horizontal=True, vertical_alignment="center"):
        words = st.text_input(
            "Search the queue",
            placeholder="Search words, values or an id",
            icon=":material/search:",
            label_visibility="collapsed",
            key=f"queue-words-{form.id}",
            persist_state="session",
        )
        standing = st.segmented_control(
            "Standing",
            list(Standing),
            default=Standing.WAITING,
            required=True,
            format_func=lambda each: f"{each.capitalize()} {counts[each]:,}",
            label_visibility="collapsed",
            key=f"queue-standing-{form.id}",
        )
    _list(form, standing, words)


def _choose_blanks(form: StoredForm) -> None:
    titles = {field.name: form.form.captions[field.id] for field in blanks.askable(form.form)}
    current = [field.name for field in blanks.queueing(form.form)]
    with st.expander("Which blanks put a stored record into the queue"), frame.attempt():
        st.write(
            "When a file or a program queues a record that is here already, it waits only if it lacks one of these. "
            "To choose a closing text, first mark it as written afterwards, under Forms → Fields."
        )
        chosen = st.multiselect("Fields", titles, current, titles.__getitem__, key=f"queue-for-{form.id}-{current}")
        if st.button("Save the choice"):
            if not chosen:
                raise InputError("Choose at least one field, or no stored record could ever be queued.")
            if set(chosen) != set(current):
                forms.edit_settings(frame.workspace(), form.id, queue_for=chosen)
            frame.done("The choice is saved. It holds for records that are queued or changed from now on.")


def _list(form: StoredForm, standing: Standing, words: str) -> None:
    workspace = frame.workspace()
    if not (found := queue.count(workspace, form.id, standing, words)):
        st.info(f"No record {'that fits the search ' if words else ''}is {standing}.")
        return
    table = st.container(key="record-table")
    pages = math.ceil(found / PAGE_SIZE)
    with st.container(horizontal=True, vertical_alignment="center"):
        actions = st.container(horizontal=True, vertical_alignment="center")
        number = st.pagination(pages, key=f"queue-page-{form.id}-{standing}-{words}") if pages > 1 else 1
    # Claims move the rows all the time, so a selection goes by the rows as they were when it began.
    key = f"queue-{form.id}-{standing}-{words}-{number}-{st.session_state.get('queue-changes', 0)}"
    is_selecting = key in st.session_state and st.session_state[key]["selection"]["rows"]
    if not is_selecting:
        offset = (number - 1) * PAGE_SIZE
        st.session_state["queue-rows"] = queue.listed(workspace, form.id, standing, PAGE_SIZE, words, offset)
    items: list[Queued] = st.session_state["queue-rows"]
    picked = table.dataframe(
        _table(form.form, items, standing),
        height=record_details.table_height(len(items)),
        hide_index=True,
        column_config={
            "Held until": record_details.moment_column("Held until"),
            "Record": st.column_config.Column(width=800),
        },
        key=key,
        on_select="rerun",
    ).selection.rows
    with actions:
        if picked and standing is not Standing.DONE:
            _actions(form, standing, [items[at] for at in picked if at < len(items)])
        else:
            st.caption(f"{counted(found, 'record')}, in the order of the queue.{_hint(standing)}")


def _hint(standing: Standing) -> str:
    if frame.may(Role.ADMIN) and standing is not Standing.DONE:
        return " Select one to open it, or some to act on them."
    return " Select some to put them back." if standing is Standing.PARKED else ""


def _table(form: Form, items: Sequence[Queued], standing: Standing) -> pd.DataFrame:
    """A column that is blank throughout is left out."""
    is_held = standing is Standing.CLAIMED
    tasks = [task for task, _ in items]
    columns: dict[str, list[object]] = {
        "Note": [task.note or "" for task in tasks],
        "Who": [task.holder or "" if standing is not Standing.WAITING else "" for task in tasks],
        "Held until": [task.claimed_until if is_held else None for task in tasks],
        "Sample": ["Blind" if task.drawn is not None else "" for task in tasks],
        "Priority": [_name(Priority(task.priority)) if task.priority != Priority.NORMAL else "" for task in tasks],
        "Assigned to": [task.assignee or "" for task in tasks],
        "Coded answers": [str(len(record.content.pending.coded) or "") for _, record in items],
        "Record": [_text(form, queued) for queued in items],
    }
    return pd.DataFrame({title: cells for title, cells in columns.items() if any(cells)})


def _actions(form: StoredForm, standing: Standing, picked: Sequence[Queued]) -> None:
    workspace = frame.workspace()
    ids = [task.id for task, _ in picked]
    which = (form.id, standing, ids)

    def done(count: int, outcome: str) -> None:
        st.session_state["queue-changes"] = st.session_state.get("queue-changes", 0) + 1
        moved = f" The other {len(ids) - count:,} had moved on meanwhile." if count < len(ids) else ""
        frame.done(f"{outcome}: {count:,}.{moved}")

    if len(picked) == 1 and frame.action("Open", Role.ADMIN):
        record_details.show_waiting(form, picked[0])
    least_role = Role.CLERK if standing is Standing.PARKED else Role.ADMIN
    if standing in _BACK and frame.action(_BACK[standing], least_role, primary=True):
        done(queue.put_back(workspace, *which), "Waiting again, with their answers so far")
    if standing is Standing.REMOVED and frame.may(Role.ADMIN):
        named = f"the {counted(len(ids), 'selected record')}"
        if outcome := record_details.offer_to_erase(form, [record for _, record in picked], named):
            st.session_state["queue-changes"] = st.session_state.get("queue-changes", 0) + 1
            frame.done(outcome)
    if standing is Standing.REMOVED or not frame.may(Role.ADMIN):
        return
    if priority := st.menu_button("Priority", list(Priority), format_func=_name):
        done(queue.prioritise(workspace, *which, priority), f"Now of {priority.name.lower()} priority")
    if everyone := people.everyone(workspace):
        with st.popover("Assign"):
            person = st.selectbox("Hand them only to", [None, *everyone], format_func=lambda name: name or _ANYONE)
            if st.button("Assign them"):
                done(queue.assign(workspace, *which, person), f"Assigned to {person or 'anyone'}")
    question = f"Remove the {counted(len(ids), 'selected record')} from the queue of “{form.form.name}”?"
    if confirmed("Remove", question, which, yes="Yes, remove"):
        done(queue.remove(workspace, *which), "Moved to Removed")


def _name(priority: Priority) -> str:
    return priority.name.capitalize()


def _text(form: Form, queued: Queued) -> str:
    given = zip(form.fields, queued.record.content.answers, strict=False)
    parts = (as_text(field, answer) for field, answer in given if answer)
    return " · ".join(parts)[:500] or f"Number {queued.task.id} of the queue"
