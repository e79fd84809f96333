"""Searching a form's records, and downloading what was found."""

import math
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, time
from functools import partial

import pandas as pd
import streamlit as st

from taskorder.errors import counted
from taskorder.forms.records import Records
from taskorder.ui import frame
from taskorder.ui.downloads import download
from taskorder.ui.records import record_details
from taskorder.workspace import exporting, people, records
from taskorder.workspace.backlog import coding
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.people import Role
from taskorder.workspace.records import Page, RecordRow, Selection

PAGE_SIZE = 100
MOST_LISTED = 10_000
SCOPES = {"All": records.EVERY, "Entered here": records.SAVED_HERE, "Deleted": Selection(deleted=True)}
CODED_SCOPE = {"Coded automatically": Selection(only_coded=True)}
FORMATS = {"CSV": ".csv", "Excel": ".xlsx", "JSON Lines": ".jsonl"}


def show(form: StoredForm) -> None:
    workspace = frame.workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        selection = _ask_selection(form)
        ids = records.ids(workspace, form.id, selection, MOST_LISTED + 1)
        if ids and frame.may(Role.ANALYST):
            _downloads(form, selection)
    if not ids:
        st.info("No record fits. Records that you save on the Fill page appear here.")
        return
    table, pages = st.container(), math.ceil(min(len(ids), MOST_LISTED) / PAGE_SIZE)
    number = st.pagination(pages, key=f"page-{form.id}-{selection}") if pages > 1 else 1
    with table:
        picked = _table(records.with_ids(workspace, form.id, ids[(number - 1) * PAGE_SIZE :][:PAGE_SIZE]))
        found = (
            f"More than {MOST_LISTED:,} records"
            if len(ids) > MOST_LISTED
            else f"{len(ids):,} record{'s' * (len(ids) > 1)}"
        )
        st.caption(
            f"{found}, newest first. Select one to change it or see its history. "
            "A blank is the answer “none”, and — is no answer."
        )
    if picked is not None or len(ids) == 1:
        record_details.show(form, picked or ids[0])


def _ask_selection(form: StoredForm) -> Selection:
    hint = "Search words, values or a record's number"
    words = st.text_input("Search", placeholder=hint, icon=":material/search:", label_visibility="collapsed")
    scopes = SCOPES | CODED_SCOPE if coding.runs(frame.workspace(), form.id) else SCOPES
    scope = scopes[
        st.segmented_control("Which records", list(scopes), default="All", required=True, label_visibility="collapsed")
    ]
    with st.popover("Filter", icon=":material/filter_list:"):
        fields = {field.title: field for field in form.form.choice_fields}
        field = fields.get(st.selectbox("Field", fields, None, key=f"filter-field-{form.id}") or "")
        value = field and st.selectbox(
            "Value", [at for at in range(len(field.values)) if at not in field.merged], None, field.caption
        )
        everyone = people.everyone(frame.workspace())
        author = st.selectbox("Last changed by", everyone, None) if everyone else None
        day = st.date_input("Added or changed since", None, datetime(2000, 1, 1, tzinfo=UTC), format="YYYY-MM-DD")
    values = [(field.id, value)] if field and isinstance(value, int) else []
    since = datetime.combine(day, time(), frame.time_zone()) if day else None
    return replace(scope, words=words, values=values, author=author, since=since)


def _downloads(form: StoredForm, selection: Selection) -> None:
    from taskorder.tables.coded_fields import for_export
    from taskorder.tables.writing import WRITERS

    workspace = frame.workspace()

    def content(write: Callable[[Records], bytes]) -> bytes:
        return write(for_export(exporting.table(workspace, form.id, selection), add_labels))

    with st.popover("Export", icon=":material/download:"):
        st.caption("Every record that fits the search and the filters.")
        has_codes = any(field.code_list for field in form.form.choice_fields)
        add_labels = has_codes and st.checkbox("Add each code's label")
        for name, ending in FORMATS.items():
            download(f"Download {name}", partial(content, WRITERS[ending]), form.form.name + ending)


def _table(page: Page) -> int | None:
    """Returns the id of the selected record."""
    # Columns go by position, as a field may have any name, "Record" included.
    columns = {
        "record": st.column_config.NumberColumn("Record", format="%d", pinned=True),
        "saved": record_details.moment_column("Saved"),
        "by": st.column_config.Column("By") if any(row.author for row in page.rows) else None,
        "coded": st.column_config.Column("Coded automatically") if any(row.coded for row in page.rows) else None,
    } | {f"field {field.id}": st.column_config.Column(field.title) for field in page.records.form.fields}
    cells = [
        [
            row.id,
            row.saved_at,
            row.author or "",
            _coded_share(row),
            *map(record_details.as_text, page.records.form.fields, answers.values()),
        ]
        for row, answers in zip(page.rows, page.records.answers(), strict=True)
    ]
    return record_details.pick_row(pd.DataFrame(cells, columns=list(columns)), columns, [row.id for row in page.rows])


def _coded_share(row: RecordRow) -> str:
    return counted(len(row.coded), "answer") if row.coded else ""
