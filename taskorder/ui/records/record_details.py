"""One record: its history, and what can be done with it."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from taskorder.changes.content import Content, Origin
from taskorder.changes.record import Record
from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.runtime.locations import bundled
from taskorder.team.person import Role
from taskorder.ui import frame
from taskorder.ui.confirming import confirmed, tell_of_an_unmet_yes
from taskorder.ui.records import documents, record_history
from taskorder.ui.records.answer_words import as_labelled, worded
from taskorder.workspace import forms, records
from taskorder.workspace.backlog import runs
from taskorder.workspace.changesets import erasing
from taskorder.workspace.checks import rechecking
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.queue import Queued

_PICKED = "picked-record"


def moment_column(title: str) -> Any:
    return st.column_config.DatetimeColumn(title, format="D MMM YYYY, HH:mm", timezone=st.context.timezone)


def table_height(rows: int) -> int:
    return min(35 * rows + 38, 388)


def show_table(
    table: pd.DataFrame, columns: Mapping[str, Any], ids: Sequence[int], sort: Callable[[str], None] | None = None
) -> None:
    """A click on a row picks its record, for `show_picked`. `sort` is told of a click on a column's title."""
    key = f"rows-{hash(tuple(ids))}"  # colleagues' records push the rows down, and a selection must not stay behind

    def on_click() -> None:
        selection = st.session_state[key].selection
        if selection.cells:
            st.session_state[_PICKED] = ids[selection.cells[0][0]]
        elif selection.columns and sort:
            sort(selection.columns[0])
        st.session_state[key] = {"selection": {"rows": [], "columns": [], "cells": []}}  # or it takes no second click

    st.container(key="record-table").dataframe(
        table,
        height=table_height(len(table)),
        hide_index=True,
        column_config=columns,
        key=key,
        on_select=on_click,
        selection_mode=["single-cell", "single-column"] if sort else "single-cell",
    )


def is_open() -> bool:
    return _PICKED in st.session_state


def show_picked(form: StoredForm) -> None:
    """The record that was just clicked, over the page."""
    if not is_open():
        return
    record_id = st.session_state.pop(_PICKED)

    @st.dialog(f"Record {record_id}", width="large")
    def dialog() -> None:
        with frame.attempt():
            show(form, record_id, is_titled=True)
        tell_of_an_unmet_yes()

    dialog()


def show(form: StoredForm, record_id: int, is_titled: bool = False) -> None:
    workspace = frame.workspace()
    record, _ = records.with_versions(workspace, form.id, record_id)
    is_deleted = record.content.deleted
    above_the_question = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        if not is_titled:
            st.subheader(f"Record {record.id}", anchor=False)
        if is_deleted:
            st.badge("Deleted", color="gray")
        if not is_deleted and st.button("Reopen", f"reopen-{record.id}", type="primary", icon=":material/edit:"):
            link = {"form": form.form.name, "record": str(record.id)}
            st.switch_page(bundled("pages") / "fill.py", query_params=link)
        verb = "Undelete" if is_deleted else "Delete"
        subject = (record.id, record.number)  # a click on what was seen does nothing to a later version
        toggle = confirmed(verb, f"{verb} record {record.id}?", subject, yes=f"Yes, {verb.lower()}")
        wants_a_recheck = not is_deleted and frame.action(
            "Send for a double-check", Role.ADMIN, key=f"again-{record.id}"
        )
        erased = frame.may(Role.ADMIN) and offer_to_erase(form, [record], f"record {record.id}")
    if erased:
        frame.done(erased)
    with above_the_question, frame.attempt():
        if wants_a_recheck:
            rechecking.pick(workspace, form.id, record.id)
            frame.done(f"Record {record.id} now waits for another person. Follow that under Double-checks.")
        if toggle:
            records.set_deleted(workspace, form.id, record, not is_deleted, frame.person().name)
            outcome = "is back." if is_deleted else "is deleted. It can be brought back from Deleted."
            frame.done(f"Record {record.id} {outcome}")
    if record.content.coded:
        st.text("No one has looked at the answers that were coded automatically. Reopen and save to confirm them.")
    current = forms.get(workspace, form.id).form
    _show_answers(current, record, f"{record.id}-{is_titled}")
    history = pd.DataFrame(record_history.rows(workspace, form, record_id), columns=record_history.COLUMNS)
    st.dataframe(history[::-1], hide_index=True, column_config={"When": moment_column("When")})


def show_waiting(form: StoredForm, queued: Queued) -> None:
    """A record of the queue, over the page. One that people are to answer blind keeps its coded answers to itself."""

    @st.dialog("A record of the queue", width="large")
    def dialog() -> None:
        with frame.attempt():
            _show_answers(form.form, queued.record, f"task-{queued.task.id}", shows_coded=queued.task.drawn is None)

    dialog()


def offer_to_erase(form: StoredForm, seen: Sequence[Record], named: str) -> str | None:
    """Show the button that erases records for good. If it was used, say what is done and what is left."""
    question = (
        f"Erase {named} for good, with all earlier versions and drafts? This cannot be undone. The form is then "
        "trained anew, and suggests only the commonest values until that is done."
    )
    ids = [record.id for record in seen]
    if not confirmed("Erase for good", question, (form.id, ids), yes="Yes, erase for good"):
        return None
    with st.spinner("Erasing"):
        erasing.erase(frame.workspace(), form.id, ids, frame.person().name)
    return f"Erased {named}. {erasing.WHAT_IS_LEFT}"


def _show_answers(form: Form, record: Record, key: str, shows_coded: bool = True) -> None:
    held = [field for field in form.document_fields if record.content.answer(field.id)]
    beside, pages = st.columns(2) if held else (st.container(), st.container())
    beside.html(_answers(form, record.content, record.content.pending.coded if shows_coded else {}))
    with pages:
        for field in held:
            documents.show_one(record.content.answer(field.id), f"{key}-{field.id}")
    if shows_coded and (coded := runs.of_records(frame.workspace(), [record.id]).get(record.id)):
        st.markdown("**What the form coded**")
        table = pd.DataFrame(
            record_history.coded_rows(form, record.content, coded), columns=record_history.CODED_COLUMNS
        )
        columns = {
            "Confidence": st.column_config.NumberColumn(format="percent", step=0.001),
            "When": moment_column("When"),
        }
        st.dataframe(table, hide_index=True, column_config=columns, height="content", placeholder="")


def _answers(form: Form, content: Content, waiting: Mapping[int, Answer]) -> str:
    lines = []
    for field in as_labelled(form, content.current(form) | dict(waiting)):
        text = worded(field, waiting.get(field.id, content.answer(field.id)))
        is_coded = field.id in waiting or content.origin(field.id) is Origin.CODED
        mark = " <small>coded automatically</small>" if is_coded else ""
        lines.append(f"<dt>{html.escape(field.title)}</dt><dd>{html.escape(text)}{mark}</dd>")
    return f'<dl class="record-answers">{"".join(lines)}</dl>'
