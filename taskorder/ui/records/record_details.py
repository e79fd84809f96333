"""One record: its history, and what can be done with it."""

import html
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any

import pandas as pd
import streamlit as st

from taskorder.forms.form import Field, Form
from taskorder.forms.records import Answer
from taskorder.runtime.locations import bundled
from taskorder.ui import frame
from taskorder.ui.confirming import confirmed
from taskorder.workspace import answers, forms, records
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.records import Origin, RecordRow

NOT_ANSWERED = "—"
_PICKED = "picked-record"
_VERBS = {None: "Changed", records.UNDOING: "Changed back", records.UNDONE: "Changed, and later undone:"}


def as_text(field: Field, answer: Answer) -> str:
    if answer is None:
        return NOT_ANSWERED
    return answer if isinstance(answer, str) else " | ".join(field.captions(answer))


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
            st.session_state[key] = {"selection": {"rows": [], "columns": [], "cells": []}}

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

    dialog()


def show(form: StoredForm, record_id: int, is_titled: bool = False) -> None:
    workspace = frame.workspace()
    versions = records.versions(workspace, form.id, record_id)
    record = versions[-1]
    with st.container(horizontal=True, vertical_alignment="center"):
        if not is_titled:
            st.subheader(f"Record {record.id}", anchor=False)
        if record.deleted:
            st.badge("Deleted", color="gray")
        if not record.deleted and st.button("Reopen", f"reopen-{record.id}", type="primary", icon=":material/edit:"):
            link = {"form": form.form.name, "record": str(record.id)}
            st.switch_page(bundled("pages") / "fill.py", query_params=link)
        verb = "Undelete" if record.deleted else "Delete"
        subject = (record.id, record.version)  # a click on what was seen does nothing to a later version
        toggle = confirmed(verb, f"{verb} record {record.id}?", subject, yes=f"Yes, {verb.lower()}")
    if toggle:
        records.set_deleted(workspace, form.id, record, not record.deleted, frame.person().name)
        outcome = "is back." if record.deleted else "is deleted. It can be brought back from Deleted."
        frame.done(f"Record {record.id} {outcome}")
    if record.coded:
        st.text("No one has looked at the answers that were coded automatically. Reopen and save to confirm them.")
    st.html(_answers(forms.get(workspace, form.id).form, record))
    history = pd.DataFrame(_history(form.form, versions), columns=["When", "Who", "What", "Before", "After"])
    st.dataframe(history[::-1], hide_index=True, column_config={"When": moment_column("When")})


def _answers(form: Form, record: RecordRow) -> str:
    given = answers.from_cells(form, record.cells)
    lines = []
    for field in form.fields:
        text = "(none)" if given[field.id] == [] else as_text(field, given[field.id])
        mark = " <small>coded automatically</small>" if field.id in record.coded else ""
        lines.append(f"<dt>{html.escape(field.title)}</dt><dd>{html.escape(text)}{mark}</dd>")
    return f'<dl class="record-answers">{"".join(lines)}</dl>'


def _history(form: Form, versions: Sequence[RecordRow]) -> list[list[object]]:
    first = versions[0]
    rows: list[list[object]] = [[first.saved_at, first.author or "", _beginning(form, first), "", ""]]
    for old, new in pairwise(versions):
        changes = [[_deletion(new), "", ""]] if old.deleted != new.deleted else []
        changed = records.differences(form, old, new)
        for each in changed:
            texts = (as_text(each.field, answer) for answer in (each.before, each.after))
            changes.append([f"{_verb(new, each.field)} {each.field.title}", *texts])
        if looked_at := set(old.coded) - set(new.coded) - {each.field.id for each in changed}:
            changes.append([f"Confirmed {_titles(form, looked_at)}", "", ""])
        rows += [[new.saved_at, new.author or "", *change] for change in changes]
    return rows


def _deletion(version: RecordRow) -> str:
    if not version.deleted:
        return "Undeleted"
    return "Deleted by an undoing" if version.made_by == records.UNDOING else "Deleted"


def _verb(version: RecordRow, field: Field) -> str:
    if field.id in version.coded:
        return "Coded automatically:"
    return _VERBS.get(version.made_by, "Imported")


def _beginning(form: Form, first: RecordRow) -> str:
    if first.coded:
        return f"Coded automatically: {_titles(form, first.coded)}"
    return "Entered" if first.origin is Origin.ENTERED else "Imported"


def _titles(form: Form, field_ids: Collection[int]) -> str:
    return ", ".join(field.title for field in form.fields if field.id in field_ids)
