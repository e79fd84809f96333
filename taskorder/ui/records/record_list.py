"""Searching a form's records, and downloading what was found."""

import math
from collections.abc import Iterator
from functools import partial

import pandas as pd
import streamlit as st

from taskorder.changes.record import Record, Selection
from taskorder.errors import counted
from taskorder.team.person import Role
from taskorder.ui import frame
from taskorder.ui.downloads import download
from taskorder.ui.records import record_details, record_search
from taskorder.ui.records.answer_words import as_labelled, as_text
from taskorder.workspace import exporting, records
from taskorder.workspace.backlog import coding
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.records import Page, Sorting

PAGE_SIZE = 100
MOST_LISTED = 10_000
FORMATS = {"CSV": ".csv", "Excel": ".xlsx", "JSON Lines": ".jsonl"}
_FIELD_COLUMN = "field "


def show(form: StoredForm) -> None:
    workspace = frame.workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        search = record_search.ask(form)
        selection = search.selection
        if search.sorting:
            ids = records.sorted_ids(workspace, form, selection, search.sorting, MOST_LISTED + 1)
        else:
            ids = records.ids(workspace, form.id, selection, MOST_LISTED + 1)
        if ids and not selection.deleted and frame.may(Role.ANALYST):
            _downloads(form, selection)
    record_search.show_filters(form, search)
    if not ids:
        st.info("No record fits. Records that you save on the Fill page appear here.")
        return
    table = st.container()
    pages = math.ceil(min(len(ids), MOST_LISTED) / PAGE_SIZE)
    number = st.pagination(pages, key=f"page-{form.id}-{search}", persist_state="session") if pages > 1 else 1
    with table:
        _table(form, records.with_ids(workspace, form.id, ids[(number - 1) * PAGE_SIZE :][:PAGE_SIZE]))
        found = f"More than {MOST_LISTED:,} records" if len(ids) > MOST_LISTED else counted(len(ids), "record")
        st.text(f"{found}, {_order(form, search.sorting)}.")
        st.caption(
            "Click one to change it or see its history, and a field's title to sort. "
            "An empty cell means that nothing applied, and a dash that the field was skipped."
        )
    if len(ids) == 1 and not record_details.is_open():
        with st.container(border=True):
            record_details.show(form, ids[0])
    record_details.show_picked(form)


def _order(form: StoredForm, sorting: Sorting | None) -> str:
    if sorting is None:
        return "newest first"
    return (
        f"by {form.form.fields[sorting.field_id].title}{', from the last to the first' if sorting.descending else ''}"
    )


def _downloads(form: StoredForm, selection: Selection) -> None:
    workspace = frame.workspace()

    def content(ending: str, wishes: exporting.Wishes) -> Iterator[bytes]:
        table = exporting.Table(workspace, form.id, selection, with_audit=with_audit)
        return exporting.written(workspace, form.id, table, ending, wishes)

    with st.popover("Export", icon=":material/download:"):
        st.caption("Every record that fits the search and the filters.")
        has_codes = any(field.choices.code_list for field in form.form.choice_fields)
        labels = has_codes and st.checkbox("Add each code's label")
        with_audit = st.checkbox("Add who saved and when, and what was coded")
        buttons = st.container()
        with st.expander("For another program"):
            names = [field.name for field in form.form.fields]
            if coding.has_run(workspace, form.id):
                st.caption("A choice of columns leaves out the one that marks what was coded automatically.")
            columns = st.multiselect("Columns", names, placeholder="All", key=f"export-columns-{form.id}")
            has_layout = exporting.source_layout(workspace, form.id) is not None
            like_source = has_layout and st.checkbox("Lay it out as the form's first file was")
            is_raw = st.checkbox("No apostrophe before formulas", help="Do not open such a file in a spreadsheet.")
        wishes = exporting.Wishes(columns, labels, like_source, guarded=not is_raw)
        with buttons:
            for name, ending in FORMATS.items():
                if ending == ".csv" or not like_source:
                    download(f"Download {name}", partial(content, ending, wishes), form.form.name + ending)
            if form.form.document_fields:
                download("Download a zip with the documents", partial(content, ".zip", wishes), f"{form.form.name}.zip")


def _table(form: StoredForm, page: Page) -> None:
    def sort(column: str) -> None:
        is_field = column.startswith(_FIELD_COLUMN)
        record_search.sort_by(form, int(column.removeprefix(_FIELD_COLUMN)) if is_field else None)

    # Columns go by position, as a field may have any name, "Record" included.
    columns = {
        "record": st.column_config.NumberColumn("Record", format="%d", pinned=True),
        "saved": record_details.moment_column("Saved"),
        "by": st.column_config.Column("By") if any(row.author for row in page.rows) else None,
        "coded": st.column_config.Column("Coded automatically")
        if any(row.content.coded for row in page.rows)
        else None,
    } | {f"{_FIELD_COLUMN}{field.id}": st.column_config.Column(field.title) for field in page.records.form.fields}
    cells = [
        [
            row.id,
            row.saved_at,
            row.author or "",
            _coded_share(row),
            *map(as_text, as_labelled(page.records.form, dict(enumerate(answers))), answers),
        ]
        for row, answers in zip(page.rows, page.records.rows(), strict=True)
    ]
    table = pd.DataFrame(cells, columns=list(columns))
    record_details.show_table(table, columns, [row.id for row in page.rows], sort)


def _coded_share(row: Record) -> str:
    return counted(len(row.content.coded), "answer") if row.content.coded else ""
