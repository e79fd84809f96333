"""One record: its history, and what can be done with it."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any

import pandas as pd
import streamlit as st

from taskorder.forms.form import Field, Form
from taskorder.forms.records import Answer
from taskorder.runtime.locations import bundled
from taskorder.ui import frame
from taskorder.workspace import records
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.records import Origin, RecordRow

NOT_ANSWERED = "—"


def as_text(field: Field, answer: Answer) -> str:
    if answer is None:
        return NOT_ANSWERED
    return answer if isinstance(answer, str) else " | ".join(field.captions(answer))


def moment_column(title: str) -> Any:
    return st.column_config.DatetimeColumn(title, format="D MMM YYYY, HH:mm", timezone=st.context.timezone)


def pick_row(table: pd.DataFrame, columns: Mapping[str, Any], ids: Sequence[int]) -> int | None:
    """The id of the row that was selected. It is kept by id, since colleagues' records push the rows down."""
    key = f"rows-{hash(tuple(ids))}"

    def remember() -> None:
        selection = st.session_state[key].selection
        rows = [*selection.rows, *(row for row, _ in selection.cells)]
        st.session_state["picked-row"] = ids[rows[0]] if rows else None

    height = min(35 * len(table) + 38, 388)
    st.dataframe(
        table,
        height=height,
        hide_index=True,
        column_config=columns,
        key=key,
        on_select=remember,
        selection_mode=["single-row", "single-cell"],
    )
    picked: int | None = st.session_state.get("picked-row")
    return picked if picked in ids else None


def show(form: StoredForm, record_id: int) -> None:
    workspace, author = frame.workspace(), frame.person().name
    versions = records.versions(workspace, form.id, record_id)
    record = versions[-1]
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(f"Record {record.id}{' (deleted)' * record.deleted}", anchor=False)
            # The keys name the version, so that a click on what was seen does nothing to a later one.
            reopen = not record.deleted and st.button(
                "Reopen", f"reopen-{record.id}", type="primary", icon=":material/edit:"
            )
            toggle = st.button("Undelete" if record.deleted else "Delete", f"delete-{record.id}-{record.version}")
        if reopen:
            link = {"form": form.form.name, "record": str(record.id)}
            st.switch_page(bundled("pages") / "fill.py", query_params=link)
        if toggle:
            records.set_deleted(workspace, form.id, record, not record.deleted, author)
            frame.done(
                f"Record {record.id} is back."
                if record.deleted
                else f"Record {record.id} is deleted. It can be brought back from Deleted."
            )
        if record.coded:
            st.text(f"No one has looked at {_titles(form.form, record.coded)}. Reopen and save the record to confirm.")
        history = pd.DataFrame(_history(form.form, versions), columns=["When", "Who", "What", "Before", "After"])
        st.dataframe(history[::-1], hide_index=True, column_config={"When": moment_column("When")})


def _history(form: Form, versions: Sequence[RecordRow]) -> list[list[object]]:
    first = versions[0]
    rows: list[list[object]] = [[first.saved_at, first.author or "", _beginning(form, first), "", ""]]
    for old, new in pairwise(versions):
        changes = [["Deleted" if new.deleted else "Undeleted", "", ""]] if old.deleted != new.deleted else []
        changed = records.differences(form, old, new)
        for each in changed:
            verb = "Coded automatically:" if each.field.id in new.coded else "Changed"
            texts = (as_text(each.field, answer) for answer in (each.before, each.after))
            changes.append([f"{verb} {each.field.title}", *texts])
        if confirmed := set(old.coded) - set(new.coded) - {each.field.id for each in changed}:
            changes.append([f"Confirmed {_titles(form, confirmed)}", "", ""])
        rows += [[new.saved_at, new.author or "", *change] for change in changes]
    return rows


def _beginning(form: Form, first: RecordRow) -> str:
    if first.coded:
        return f"Coded automatically: {_titles(form, first.coded)}"
    return "Entered" if first.origin is Origin.ENTERED else "Imported"


def _titles(form: Form, field_ids: Collection[int]) -> str:
    return ", ".join(field.title for field in form.fields if field.id in field_ids)
