"""What a person asks the list of records for. Their choices last through a visit to another page."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, time
from typing import Any

import streamlit as st

from taskorder.changes.record import Selection
from taskorder.ui import frame
from taskorder.workspace import records
from taskorder.workspace.backlog import coding
from taskorder.workspace.changesets import listing
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.records import Sorting

SCOPES = {"All": records.EVERY, "Entered here": records.SAVED_HERE, "Deleted": records.DELETED}
CODED_SCOPE = {"Coded automatically": Selection(only_coded=True)}
_FILTERS = ("field", "value", "author", "since")


@dataclass(frozen=True)
class RecordSearch:
    selection: Selection
    sorting: Sorting | None
    filters: list[str]
    """In words, those that are set behind the Filter button."""


def ask(form: StoredForm) -> RecordSearch:
    words = st.text_input(
        "Search",
        placeholder="Search words, values or a record's number",
        icon=":material/search:",
        label_visibility="collapsed",
        **_kept(form, "words"),
    )
    scopes = SCOPES | CODED_SCOPE if coding.has_run(frame.workspace(), form.id) else SCOPES
    scope = st.segmented_control(
        "Which records",
        list(scopes),
        default="All",
        required=True,
        label_visibility="collapsed",
        **_kept(form, "scope"),
    )
    with st.popover("Filter", icon=":material/filter_list:"):
        selection, filters = _ask_filters(form, replace(scopes[scope], words=words))
    with st.popover("Sort", icon=":material/swap_vert:"):
        fields = form.form.fields
        field_id = st.selectbox(
            "Sort by", range(len(fields)), None, form.form.captions.__getitem__, **_kept(form, "sort")
        )
        descending = st.toggle("From the last to the first", **_kept(form, "descending"))
    return RecordSearch(selection, None if field_id is None else Sorting(field_id, descending), filters)


def show_filters(form: StoredForm, search: RecordSearch) -> None:
    def clear() -> None:
        for name in _FILTERS:
            st.session_state[_key(form, name)] = None

    if search.filters:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Only records {' and '.join(search.filters)}.")
            st.button("Clear the filters", icon=":material/close:", type="tertiary", on_click=clear)


def sort_by(form: StoredForm, field_id: int | None) -> None:
    """For a callback. Asking for the same field again turns the order round."""
    is_again = st.session_state.get(_key(form, "sort")) == field_id
    st.session_state[_key(form, "descending")] = is_again and not st.session_state.get(_key(form, "descending"))
    st.session_state[_key(form, "sort")] = field_id


def _ask_filters(form: StoredForm, selection: Selection) -> tuple[Selection, list[str]]:
    def forget_the_value() -> None:
        st.session_state[_key(form, "value")] = None

    filters = []
    fields = {form.form.captions[field.id]: field for field in form.form.choice_fields}
    if field := fields.get(
        st.selectbox("Field", fields, None, on_change=forget_the_value, **_kept(form, "field")) or ""
    ):
        listed = [
            at
            for at in range(len(field.choices.values))
            if at not in field.choices.merged.keys() | field.choices.lapsed
        ]
        if (value_id := st.selectbox("Value", listed, None, field.choices.caption, **_kept(form, "value"))) is not None:
            selection = replace(selection, values=((field.id, value_id),))
            filters.append(f"whose {field.title} is {field.choices.caption(value_id)}")
    everyone = listing.authors(frame.workspace(), form.id)
    if everyone and (author := st.selectbox("Last changed by", everyone, None, **_kept(form, "author"))):
        selection = replace(selection, author=author)
        filters.append(f"last changed by {author}")
    earliest = datetime(2000, 1, 1, tzinfo=UTC)
    if day := st.date_input("Added or changed since", None, earliest, format="YYYY-MM-DD", **_kept(form, "since")):
        selection = replace(selection, since=datetime.combine(day, time(), frame.time_zone()))
        filters.append(f"added or changed since {day:%d %b %Y}")
    return selection, filters


def _key(form: StoredForm, name: str) -> str:
    return f"records-{name}-{form.id}"


def _kept(form: StoredForm, name: str) -> dict[str, Any]:
    return {"key": _key(form, name), "persist_state": "session"}
